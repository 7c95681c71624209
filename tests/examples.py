"""Running a docs page's examples word for word, and holding them to what the page says that they print.

Blocks marked `sh` and `python` are run in order. A `text` block right after one holds lines that it must print. A
`python` or `toml` block that opens with a file's name in a comment is saved under that name. `console` blocks need
something that a test does not have.
"""

import os
import re
import subprocess
from pathlib import Path

from support import ROOT

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def shell(script, programs, folder=".", *, stderr=subprocess.PIPE):
    """Run a script with the folder `programs` first on the path, and return what it printed."""
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "100"}
    options = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "stderr": stderr, "encoding": "utf-8"}
    done = subprocess.run(["bash", "-ec", script], **options)
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def follow(examples, programs, folder="."):
    """What each example printed."""
    printed, last = [], None
    for language, text in examples:
        if named := re.match(r"# (\S+\.(py|toml))\n", text):
            Path(folder, named[1]).write_text(text, "utf-8")
        elif language in ("sh", "python"):
            script = text if language == "sh" else f"python <<'END'\n{text}END"
            printed.append(shell(script, programs, folder, stderr=subprocess.STDOUT))
        elif language == "text" and last in ("sh", "python"):
            for line in text.splitlines():
                assert line == "…" or any(is_like(line, own) for own in printed[-1].split("\n")), (
                    f"{line}\n{printed[-1]}"
                )
        last = language
    return printed


def is_like(expected, found):
    """The same words, and figures that are as close as another processor's rounding leaves them."""
    (words, figures), (own_words, own_figures) = _split(expected), _split(found)
    return words == own_words and all(
        abs(a - b) <= max(2, abs(a) / 20) for a, b in zip(figures, own_figures, strict=True)
    )


def _split(line):
    """Ranks, timings, the mark that depends on them, digests and the lengths of rules are left out."""
    line = re.sub(r"^ ?\d+  |\s\*|─+|\b[0-9a-f]{6}\b| 0\.00\d+ +\d+$", "", line)
    return _NUMBER.sub("#", line).split(), list(map(float, _NUMBER.findall(line)))
