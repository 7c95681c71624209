"""Running a plugin's code in this process: its prints go to standard error, and its faults are told briefly."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pluggy

import earmark
import earmark_scorer
from earmark_scorer import EarmarkWarning, InputError

_HOST_FOLDERS = [package.__path__[0] for package in (earmark, earmark_scorer, pluggy)] + [
    str(Path(os.__file__).with_name("importlib"))
]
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


def guarded_metric(name: str, metric: Callable[[Any], Any], tally: object) -> float | None:
    """A metric's value. One that fails is undefined, so that it cannot take a leaderboard down."""
    try:
        with muted():
            value = metric(tally)
        return float(value) if value is not None and abs(value) < float("inf") else None
    except (Exception, SystemExit) as error:
        warnings.warn(f"Metric {name} failed: {one_line(error)}", EarmarkWarning, stacklevel=2)
        return None


@dataclass(frozen=True)
class GuardedFormat:
    """An outside format, whose faults become messages."""

    name: str
    format: Any

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(suffix.lower() for suffix in self.format.suffixes)

    def read(self, path: Path, /) -> Any:
        with self._guarding(f"{path}: the format {self.name} cannot read it"):
            found = self.format.read(path)
            timelines = found.values() if isinstance(found, Mapping) else [found]
            if not all(isinstance(one, earmark_scorer.Timeline | earmark_scorer.Labels) for one in timelines):
                raise TypeError("read() must return a Timeline, or {id: Timeline}")
        return found

    def write(self, path: Path, timelines: Mapping[str, object], /) -> None:
        if not hasattr(self.format, "write"):
            raise InputError(f"the format {self.name} can be read, and not written")
        with self._guarding(f"the format {self.name} cannot write it"):
            self.format.write(path, timelines)

    @contextmanager
    def _guarding(self, subject: str) -> Iterator[None]:
        try:
            with muted():
                yield
        except (Exception, SystemExit) as error:
            raise InputError(f"{subject}:\n{trimmed_traceback(error)}") from None
