"""The built-in label formats. Each one's module is imported when it is first used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ..errors import InputError
from .layout import Layout

if TYPE_CHECKING:
    from ..labels import Labels
    from ..timeline import Timeline


class Format(Protocol):
    """A label format. Suffixes are in lower case, with the dot, and the first is the one written.

    >>> FORMATS["rttm"].suffixes
    ('.rttm',)
    """

    @property
    def suffixes(self) -> tuple[str, ...]: ...

    def read(self, path: Path, /) -> Timeline | Mapping[str, Timeline] | Labels:
        """One timeline if the file carries no recording id, else timelines by id. Labels stay as written."""

    def write(self, path: Path, timelines: Mapping[str, Timeline], /) -> None: ...


@dataclass(frozen=True)
class BuiltIn:
    """A format that is the functions `read_NAME` and `write_NAME` of a module in this package.

    One that `states_length` says where the recording ends, so its writer wants a last record of no layer there.
    """

    module: str
    name: str
    suffixes: tuple[str, ...]
    description: str
    readable: bool = True
    states_length: bool = False

    def read(self, path: Path, /, layout: Layout | None = None) -> Timeline | Labels:
        if not self.readable:
            raise InputError(f"{path}: the format {self.name} can be written, and not read")
        reader = getattr(import_module(f".{self.module}", __name__), f"read_{self.name}")
        found: Timeline | Labels = reader(Path(path), layout or Layout())
        return found

    def write(self, path: Path, timelines: Mapping[str, Timeline], /) -> None:
        getattr(import_module(f".{self.module}", __name__), f"write_{self.name}")(Path(path), timelines)


FORMATS: dict[str, Format] = {
    built_in.name: built_in
    for built_in in (
        BuiltIn("nist", "rttm", (".rttm",), "NIST RTTM"),
        BuiltIn("tables", "audacity", (".txt",), "Audacity labels"),
        BuiltIn("praat", "textgrid", (".textgrid",), "Praat TextGrid", states_length=True),
        BuiltIn("elan", "elan", (".eaf",), "ELAN annotations"),
        BuiltIn("tables", "lab", (".lab",), "Start, end and label, in seconds"),
        BuiltIn("tables", "htk", (".lab",), "Start, end and label, in HTK's units of 100 ns"),
        BuiltIn("tables", "csv", (".csv",), "Comma-separated table"),
        BuiltIn("tables", "tsv", (".tsv", ".segments"), "Tab-separated table"),
        BuiltIn("json_records", "json", (".json",), "JSON records"),
        BuiltIn("flat", "flat", (".csv",), "One label at a time, with silence", states_length=True),
        BuiltIn("flat", "webvtt", (".vtt",), "WebVTT cues", readable=False),
        BuiltIn("flat", "chapters", (".ffmeta",), "FFmpeg chapters", readable=False, states_length=True),
    )
}
