"""Refresh the published leaderboard and the README's picture of it: `python recipes/publish.py CORPUS`.

It runs campaigns/reference.toml on CORPUS and on the demo's corpus, and submits the outputs in the folder
CORPUS-outputs. Older runs of the same rows are dropped. Other rows are left alone.
"""

import io
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.text import Text

import earmark
from earmark.registry.registry import Registry

ROOT = Path(__file__).resolve().parents[1]
REGISTRY = ROOT / "registry.db"
COVERS = {"silero": ["sp"], "tvsm": ["sp", "mu"]}


def refresh(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo = earmark.demo_campaign(folder).with_name("demo")
        runs = earmark.run_campaign(
            earmark.load_campaign(ROOT / "campaigns" / "reference.toml", corpus, demo), REGISTRY
        )
    if failed := [run for run in runs if run.error]:
        sys.exit(f"{failed[0].label} failed on {failed[0].corpus}:\n{failed[0].error}")
    for output in sorted(corpus.with_name(f"{corpus.name}-outputs").glob("*.rttm")):
        runs.append(earmark.submit(output.stem, output, corpus, REGISTRY, covers=COVERS.get(output.stem)))
    newest, store = {run.row: run.id for run in runs}, Registry(REGISTRY)
    store.remove([run.id for run in store.runs() if newest.get(run.row, run.id) != run.id])
    with closing(sqlite3.connect(REGISTRY)) as database:
        database.execute("VACUUM")


def draw(corpus: str) -> None:
    arguments = ["leaderboard", "--corpus", corpus]
    terminal = os.environ | {"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}
    shown = subprocess.check_output(
        [sys.executable, "-m", "earmark", *arguments], cwd=ROOT, env=terminal, encoding="utf-8"
    )
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text.from_ansi(shown.rstrip()))
    picture = console.export_svg(title=" ".join(["earmark", *arguments]), unique_id="board")
    (ROOT / "docs" / "leaderboard.svg").write_text(
        re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL), "utf-8"
    )


if __name__ == "__main__":
    refresh(Path(sys.argv[1]).resolve())
    draw(Path(sys.argv[1]).resolve().name)
