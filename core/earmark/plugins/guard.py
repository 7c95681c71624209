"""Running a plugin's code in this process: its prints go to standard error, and its faults are told briefly."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pluggy

import earmark
import earmark_scorer

_HOST_FOLDERS = [package.__path__[0] for package in (earmark, earmark_scorer, pluggy)] + [
    str(Path(os.__file__).with_name("importlib"))
]
_MOST_FRAMES = 8
_MOST_CHARACTERS = 2000


@contextmanager
def muting() -> Iterator[None]:
    """Send everything printed inside, by Python or by native code, to standard error."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def one_line(error: BaseException) -> str:
    """The kind of an error and its message."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:_MOST_CHARACTERS]


def trim_traceback(error: BaseException) -> str:
    """The plugin's own frames, and then the error."""
    from traceback import walk_tb

    frames = ((frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in walk_tb(error.__traceback__))
    return "\n".join([*frame_lines(frames), one_line(error)])


def frame_lines(frames: Iterable[tuple[str, int, str]]) -> list[str]:
    """Of `(file, line, function)` frames, the last few outside the host, with bare file names."""
    from linecache import getline

    own = [f for f in frames if not f[0].startswith("<") and not any(map(Path(f[0]).is_relative_to, _HOST_FOLDERS))]
    return [
        f"{Path(file).name}, line {line}, in {name}: {getline(file, line).strip()}"
        for file, line, name in own[-_MOST_FRAMES:]
    ]
