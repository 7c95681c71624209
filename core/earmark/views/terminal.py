"""The terminal: results to standard output, progress and messages to standard error, and no markup in text."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))} | {9: " "}


def plain(text: object) -> str:
    """Users' text with control characters spelt out, so that it cannot drive the terminal."""
    return str(text).translate(_CONTROLS)


def console(*, stderr: bool = False) -> Console:
    """A console that never reads markup or emoji codes in a string."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def find_width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def can_draw() -> bool:
    """Whether standard output takes line and block characters."""
    return (sys.stdout.encoding or "utf").lower().startswith("utf")


def print_styled(text: str, style: str) -> None:
    """A pipe takes no style, so it is spared loading rich."""
    if sys.stdout.isatty() or os.environ.get("FORCE_COLOR"):
        console().out(text, style=style)
    else:
        print(text)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def tell(message: object) -> None:
    print(plain(message), file=sys.stderr)


def tell_written(files: Sequence[Path], as_json: bool) -> None:
    if as_json:
        print_json({"written": list(map(str, files))})
    elif len(files) == 1:
        print(plain(f"Wrote {files[0]}"))
    else:
        print(plain(f"Wrote {len(files)} files in {files[0].parent}" if files else "There was nothing to write"))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None]]:
    """A `progress(what, done, total)` callback. It draws a bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda what, done, total: None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda what, done, total: bar.update(task, description=plain(what), completed=done, total=total or None)
