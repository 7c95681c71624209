"""Text in label files: reading it, and writing names so that they come back unchanged."""

import re
from collections.abc import Iterable
from math import inf
from pathlib import Path
from urllib import parse

from charset_normalizer import from_bytes

from ..errors import InputError, at_line

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The first of these that can decode a file is taken, with no guess at its language."""
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")
_FORMULA = re.compile(r"'*(?:[=+@]|-(?![\w.-]*$))")


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a line feed."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    readings = from_bytes(data, 1, 64, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None or "\0" in str(text):
        raise at_line(path, 1, "this is not UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8")
    return re.sub("\r\n?", "\n", str(text)) if "\r" in str(text) else str(text)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def escape(name: str, unsafe: str = r"[^\S ]|^ | \Z") -> str:
    """`name` with control characters and the white space that `unsafe` matches written as in a URL."""
    name = _ESCAPES.sub(lambda run: run[0] if unescape(run[0]) == run[0] else run[0].replace("%", "%25"), name)
    return re.sub(rf"{unsafe}|[\x00-\x1f]", lambda found: parse.quote(found[0]), name)


def unescape(name: str) -> str:
    """The reverse of `escape`. Other escapes, which it never writes, stay as they are."""

    def restored(run: re.Match[str]) -> str:
        text = parse.unquote(run[0])
        return text if re.fullmatch(r"[\s%\x00-\x1f]+", text) else run[0]

    return _ESCAPES.sub(restored, name) if "%" in name else name


def defuse_formula(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restore_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
