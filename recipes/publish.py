"""Refresh the published leaderboard and the README's pictures: `python recipes/publish.py CORPUS...`.

It runs campaigns/reference.toml on each CORPUS and on the demo's corpus, and submits the outputs in each folder
CORPUS-outputs. It then replaces registry.db, and draws the first corpus's board.
"""

import io
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.text import Text

import earmark

ROOT = Path(__file__).resolve().parents[1]
REGISTRY = ROOT / "registry.db"
CAMPAIGNS = ROOT / "campaigns"
SUBMITTED = {"efficientat": "sp,mu", "ina": "sp,mu,no", "tvsm": "sp,mu"}
"""The peers that are not built in, with the layers that each covers."""
UNTRAINED = ("neural", "silero-vad", "firered", "yamnet")


def refresh(corpora: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "registry.db")
        for corpus in (*corpora, earmark.demo_campaign(folder).with_name("demo")):
            systems = None if (corpus / "train").is_dir() else UNTRAINED
            runs = earmark.run_campaign(
                earmark.load_campaign(CAMPAIGNS / "reference.toml", corpus, systems=systems), draft
            )
            if corpus in corpora:
                runs += earmark.run_campaign(
                    earmark.load_campaign(CAMPAIGNS / "fusion.toml", corpus, systems=["fusion"]), draft
                )
            if failed := [run for run in runs if run.error]:
                sys.exit(f"{failed[0].label} failed on {failed[0].corpus}:\n{failed[0].error}")
            for name, covers in SUBMITTED.items():
                if (output := corpus.with_name(f"{corpus.name}-outputs") / f"{name}.rttm").exists():
                    earmark.submit(name, output, corpus, draft, covers=covers)
        with closing(sqlite3.connect(draft)) as database:
            database.execute("VACUUM")
        shutil.copyfile(draft, REGISTRY)


def photograph(corpus: str) -> None:
    """The report's timelines, for the best four systems."""
    from playwright.sync_api import sync_playwright

    best = [row.label for row in earmark.leaderboards(REGISTRY, corpora=[corpus])[0].rows[:4]]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = earmark.write_report(
            earmark.leaderboards(REGISTRY, corpora=[corpus], systems=best), Path(folder, "a.html")
        )
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1000, "height": 900}
        )
        page.goto(report.as_uri())
        page.wait_for_selector("main:not([aria-busy])")
        page.locator("section").last.screenshot(path=ROOT / "docs" / "report.png")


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
    places = [Path(name).resolve() for name in sys.argv[1:]]
    refresh(places)
    draw(places[0].name)
    photograph(places[0].name)
