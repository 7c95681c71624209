"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much is done, and how much there is, or 0 if that is unknown."""


def no_progress(what: str, done: float, total: float) -> None:
    """Report nothing."""
