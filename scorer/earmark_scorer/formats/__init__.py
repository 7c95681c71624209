"""The built-in label formats. Each one's module is imported when it is first used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ..regions import Region
    from ..timeline import Timeline


@dataclass(frozen=True)
class Labels:
    """What label files hold: timelines and the spans marked not to be scored, by recording id.

    `named` is false for a single file that carries no id, whose stem then serves as one.
    """

    timelines: dict[str, Timeline]
    unscored: dict[str, Region] = field(default_factory=dict)
    named: bool = True


class Format(Protocol):
    """A label format. Suffixes are in lower case, with the dot, and the first is the one written."""

    @property
    def suffixes(self) -> tuple[str, ...]: ...

    def read(self, path: Path, /) -> Timeline | Mapping[str, Timeline] | Labels:
        """One timeline if the file carries no recording id, else timelines by id. Labels stay as written."""

    def write(self, path: Path, timelines: Mapping[str, Timeline], /) -> None: ...


@dataclass(frozen=True)
class _BuiltIn:
    """A format that is the functions `read_NAME` and `write_NAME` of a module in this package."""

    module: str
    name: str
    suffixes: tuple[str, ...]
    description: str

    def read(self, path: Path, /) -> Timeline | Labels:
        reader = getattr(import_module(f".{self.module}", __name__), f"read_{self.name}")
        found: Timeline | Labels = reader(Path(path))
        return found

    def write(self, path: Path, timelines: Mapping[str, Timeline], /) -> None:
        getattr(import_module(f".{self.module}", __name__), f"write_{self.name}")(Path(path), timelines)


FORMATS: dict[str, Format] = {
    built_in.name: built_in
    for built_in in (
        _BuiltIn("nist", "rttm", (".rttm",), "NIST RTTM"),
        _BuiltIn("tables", "audacity", (".txt",), "Audacity labels"),
        _BuiltIn("praat", "textgrid", (".textgrid",), "Praat TextGrid"),
        _BuiltIn("tables", "lab", (".lab",), "Start, end and label, in seconds"),
        _BuiltIn("tables", "htk", (".lab",), "Start, end and label, in HTK's units of 100 ns"),
        _BuiltIn("tables", "csv", (".csv",), "Comma-separated table"),
        _BuiltIn("tables", "tsv", (".tsv", ".segments"), "Tab-separated table"),
        _BuiltIn("json_records", "json", (".json",), "JSON records"),
    )
}
