"""The errors and the warning that Earmark raises on purpose."""

import warnings
from collections.abc import Iterable


class EarmarkError(Exception):
    """The root of Earmark's own errors. The message is written for the user, and the command exits with 1.

    >>> issubclass(InputError, EarmarkError)
    True
    """


class InputError(EarmarkError):
    """Input that cannot be used. The message names the file, the line and the cause, and the command exits with 2.

    >>> raise InputError("a.csv, line 3: a time is missing")
    Traceback (most recent call last):
    earmark_scorer.errors.InputError: a.csv, line 3: a time is missing
    """


class EarmarkWarning(UserWarning):
    """Something that the user should know about a result. A script can make each one an error:

    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", EarmarkWarning)
    """


class RecordError(InputError):
    """A fault in one of many records. A reader catches it to add the file and the line."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"record {self.index + 1}: {self.cause}"


def warn(message: str) -> None:
    warnings.warn(message, EarmarkWarning, stacklevel=3)


def at_line(path: object, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def quote(text: str) -> str:
    """A user's text for a message: quoted, short, and free of control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + more
