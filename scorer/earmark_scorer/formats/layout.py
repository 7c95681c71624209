"""What a user says of a table whose layout cannot be known: `--columns` and `--label`."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from ..errors import InputError, quote

ROLES = ("recording", "start", "end", "duration", "label")


@dataclass(frozen=True)
class Layout:
    """`columns` gives each column's role in order, or pairs such as `label=Species`. `label` is every record's label.

    A layout that two sides share is for the one that needs it: `trusts_headers` spares a table that explains itself,
    and `trusts_formats` spares a format with fixed columns, such as Audacity's.
    """

    columns: tuple[str, ...] = ()
    label: str | None = None
    trusts_headers: bool = False
    trusts_formats: bool = False

    @classmethod
    def of(cls, columns: str | Sequence[str] | None, label: str | None) -> "Layout":
        listed = columns.split(",") if isinstance(columns, str) else columns or ()
        layout = cls(tuple(name.strip() for name in listed), label)
        layout._check()
        return layout

    @property
    def headings(self) -> dict[str, str]:
        """The heading of each role that is given by name."""
        pairs = (name.partition("=") for name in self.columns if "=" in name)
        return {role.strip().lower(): heading.strip() for role, _, heading in pairs}

    @property
    def places(self) -> dict[str, int]:
        """The place of each role that is given in order."""
        return {name.lower(): place for place, name in enumerate(self.columns) if name.lower() in ROLES}

    def shared_by(self, suffixes: Set[str], other_suffixes: Set[str]) -> "Layout":
        return replace(self, trusts_headers=True, trusts_formats=suffixes != other_suffixes)

    def _check(self) -> None:
        from difflib import get_close_matches

        if self.label is not None and not self.label.strip():
            raise InputError("--label needs a name, such as sp")
        if self.headings:
            if len(self.headings) != len(self.columns) or not set(self.headings) <= set(ROLES):
                raise InputError(f"--columns takes pairs such as label=Species, whose roles are {', '.join(ROLES)}")
            return
        for name in map(str.lower, self.columns):
            if name not in ROLES and (close := get_close_matches(name, ROLES, 1, 0.75)):
                raise InputError(f"--columns has {quote(name)}; write {close[0]}, or skip for a column to pass over")
        if sum(name.lower() in ROLES for name in self.columns) > len(self.places):
            raise InputError("--columns gives one role to two columns; write skip for a column to pass over")
        if self.columns and not ("start" in self.places and self.places.keys() & {"end", "duration"}):
            raise InputError("--columns needs a start, and an end or a duration, as in --columns start,duration,label")
