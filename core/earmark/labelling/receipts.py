"""Receipts, which say that Earmark wrote an output file, from which audio and with which model.

They lie in `.earmark/` beside the outputs and are filed under the output's content, so an edited file has none.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from earmark.files import digest_of, replacing
from earmark_scorer import InputError

Receipt = dict[str, str]


@dataclass(frozen=True)
class Origin:
    """An audio file, and the key of the model and format that turn it into an output."""

    audio: Path
    maker: str

    @cached_property
    def place(self) -> str:
        """A hash, so that a folder of labels gives no path away."""
        return hashlib.sha256(bytes(self.audio.resolve())).hexdigest()

    @cached_property
    def stamp(self) -> str:
        stat = self.audio.stat()
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    @cached_property
    def content(self) -> str:
        return digest_of(self.audio)


def is_current(output: Path, origin: Origin) -> bool:
    """Whether the output is up to date. Raises InputError if it is there and is not ours to replace."""
    if not output.exists():
        return False
    receipt = _receipts(output).get(digest_of(output)) if output.is_file() else None
    if receipt is None:
        raise InputError(
            f"{output}: Earmark did not write this file, or it was edited since; move it away to label anew"
        )
    same_place = receipt.get("place") == origin.place
    same_audio = (same_place and receipt.get("stamp") == origin.stamp) or receipt.get("content") == origin.content
    if not (same_place or same_audio):
        raise InputError(f"{output}: holds the labels of another file than {origin.audio}; choose another --out")
    return same_audio and receipt.get("maker") == origin.maker


def write_output(output: Path, origin: Origin, write: Callable[[Path], object]) -> None:
    """The receipt goes first and covers the old file too, so a crash in between leaves an output that is known."""
    with replacing(output) as draft:
        write(draft)
        is_current(output, origin)  # someone may have saved a file there while the audio was being labelled
        old = digest_of(output) if output.exists() else None
        receipts = {digest: receipt for digest, receipt in _receipts(output).items() if digest == old}
        receipts[digest_of(draft)] = {name: getattr(origin, name) for name in ("place", "stamp", "content", "maker")}
        with replacing(_file(output)) as note:
            note.write_text(json.dumps(receipts), "utf-8")


def _file(output: Path) -> Path:
    return output.parent / ".earmark" / f"{output.name}.receipt"


def _receipts(output: Path) -> dict[str, Receipt]:
    try:
        return {digest: dict(receipt) for digest, receipt in json.loads(_file(output).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
