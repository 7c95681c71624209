"""Running a docs page's examples word for word.

Blocks marked `sh` and `python` are run in order. A `python` or `toml` block that opens with a file's name in a
comment is saved under that name. `console` blocks need something that a test does not have.
"""

import os
import re
import subprocess
from pathlib import Path

from support import ROOT


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def shell(script, programs, folder="."):
    """Run a script with the folder `programs` first on the path, and return what it printed."""
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def follow(examples, programs, folder="."):
    printed = []
    for language, text in examples:
        if named := re.match(r"# (\S+\.(py|toml))\n", text):
            Path(folder, named[1]).write_text(text, "utf-8")
        elif language in ("sh", "python"):
            printed.append(shell(text if language == "sh" else f"python <<'END'\n{text}END", programs, folder))
    return printed
