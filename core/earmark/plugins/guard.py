"""Running a plugin's code in this process: its prints go to standard error, and its faults are told briefly."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pluggy

_HOST_FOLDERS = (Path(__file__).parents[1], Path(pluggy.__file__).parent)
_MOST_FRAMES = 8
_MOST_CHARACTERS = 2000


@contextmanager
def muted() -> Iterator[None]:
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


def trimmed_traceback(error: BaseException) -> str:
    """The last frames outside the host, with bare file names, and then the error."""
    import traceback

    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<") and not any(map(Path(frame.filename).is_relative_to, _HOST_FOLDERS))
    ]
    lines = [f"{Path(f.filename).name}, line {f.lineno}, in {f.name}: {f.line}" for f in frames[-_MOST_FRAMES:]]
    return "\n".join([*lines, one_line(error)])
