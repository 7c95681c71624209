"""Receipts, which say that Earmark wrote an output file, from which audio, with which model and which of its files.

They lie in `.earmark/` beside the outputs and are filed under the output's content, so an edited file has none.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from earmark.cache.inputs import Inputs
from earmark.files import digest_of, replacing, stamp_of
from earmark.labelling.labeller import Labelled
from earmark.meter import Bill
from earmark.running.steps import Session
from earmark_scorer import InputError
from earmark_scorer.files import RECEIPTS

Receipt = dict[str, Any]
"""Of one audio file. That of an output which holds several has them under `parts`, by id."""


class Origin:
    """An audio file as it is before it is labelled."""

    def __init__(self, audio: Path) -> None:
        self._audio = audio
        self.stamp = stamp_of(audio)

    @cached_property
    def place(self) -> str:
        """A hash, so that a folder of labels gives no path away."""
        return hashlib.sha256(bytes(self._audio.resolve())).hexdigest()

    @cached_property
    def content(self) -> str:
        """Empty if the file has been replaced since it was stamped, for the labels may then be of either."""
        digest = digest_of(self._audio)
        return digest if stamp_of(self._audio) == self.stamp else ""

    def is_same_place(self, receipt: Receipt) -> bool:
        return receipt.get("place") == self.place

    def is_same_audio(self, receipt: Receipt) -> bool:
        if not receipt.get("content"):
            return False
        return (self.is_same_place(receipt) and receipt.get("stamp") == self.stamp) or receipt[
            "content"
        ] == self.content


@dataclass
class Ledger:
    """The receipts of one job. `maker` is the key of its model and options, and `folder` holds what that used."""

    folder: Path
    maker: str
    session: Session
    _saved: set[str] = field(default_factory=set)

    def make_receipt(self, origin: Origin, labelled: Labelled, start_s: float, inputs: Mapping[str, Inputs]) -> Receipt:
        for digest in labelled.bill.inputs - self._saved:
            with replacing(self._inputs_file(digest)) as draft:
                draft.write_text(json.dumps(inputs[digest].to_json(self.folder.absolute())), "utf-8")
            self._saved.add(digest)
        return {
            "place": origin.place,
            "stamp": origin.stamp,
            "content": origin.content,
            "maker": self.maker,
            "named": labelled.bill.named,
            "inputs": sorted(labelled.bill.inputs),
            "start_s": start_s,
            "duration": labelled.duration,
            "chosen": labelled.chosen,
            "problems": labelled.problems,
        }

    def is_current(self, receipt: Receipt, origin: Origin) -> bool:
        if receipt.get("maker") != self.maker or not origin.is_same_audio(receipt):
            return False
        try:
            for digest in set(receipt["inputs"]) - self.session.inputs.keys():
                rows = json.loads(self._inputs_file(digest).read_bytes())
                self.session.inputs[digest] = Inputs.from_json(rows, self.folder.absolute())
            return self.session.is_current(Bill(named=receipt["named"], inputs=set(receipt["inputs"])))
        except (OSError, ValueError, TypeError, LookupError):
            return False

    def _inputs_file(self, digest: str) -> Path:
        return self.folder / RECEIPTS / f"{Path(digest).name}.inputs"


def read_receipts(output: Path) -> dict[str, Receipt]:
    """By the digest of the content that each is for."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {digest: dict(receipt) for digest, receipt in json.loads(_file(output).read_bytes()).items()}
    return {}


def find_receipt(output: Path) -> Receipt | None:
    """That of the file as it is now."""
    return read_receipts(output).get(digest_of(output)) if output.is_file() else None


def last_receipt(output: Path) -> Receipt:
    """That of the file as Earmark last wrote it, though it may have been edited since."""
    return find_receipt(output) or next(reversed(read_receipts(output).values()), {})


def write_output(output: Path, receipt: Receipt, write: Callable[[Path], object]) -> bool:
    """The receipt goes first and covers the old file too, so a crash in between leaves an output that is known.

    Returns False, and writes nothing, if someone has saved a file of their own there in the meantime.
    """
    try:
        with replacing(output) as draft:
            write(draft)
            old = digest_of(output) if output.is_file() else None
            receipts = {digest: own for digest, own in read_receipts(output).items() if digest == old}
            if output.exists() and not receipts:
                raise _NotOursError
            receipts[digest_of(draft)] = receipt
            with replacing(_file(output)) as note:
                note.write_text(json.dumps(receipts), "utf-8")
    except _NotOursError:
        return False
    return True


def check_ours(path: Path) -> None:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or find_receipt(path) is not None)):
        raise InputError(f"{path}: Earmark did not write this file, or it was edited since; choose another name")


def write_own(path: Path, content: bytes) -> None:
    """Write a file that is no labels, in place of nothing but an earlier one of Earmark's."""
    check_ours(path)
    if path.exists() and not path.stat().st_size:
        path.unlink()
    write_output(path, {}, lambda draft: draft.write_bytes(content))


class _NotOursError(Exception):
    pass


def _file(output: Path) -> Path:
    return output.parent / RECEIPTS / f"{output.name}.receipt"
