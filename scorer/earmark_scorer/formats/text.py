"""Text in label files: reading it, and writing names so that they come back unchanged."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from ..errors import InputError, at_line

_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")
_FORMULA = re.compile(r"'*(?:[=+@]|-(?![\w.-]*$))")


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a line feed."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    else:
        if "\0" not in text:
            return text
        line = text.count("\n", 0, text.index("\0")) + 1
    raise at_line(path, line, "this is not UTF-8 text; save the file as UTF-8")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def escaped(name: str, unsafe: str = r"[^\S ]|^ | \Z") -> str:
    """`name` with control characters and the white space that `unsafe` matches written as in a URL."""
    name = _ESCAPES.sub(lambda run: run[0] if unescaped(run[0]) == run[0] else run[0].replace("%", "%25"), name)
    return re.sub(rf"{unsafe}|[\x00-\x1f]", lambda found: quote(found[0]), name)


def unescaped(name: str) -> str:
    """The reverse of `escaped`. Other escapes, which it never writes, stay as they are."""

    def restored(run: re.Match[str]) -> str:
        text = unquote(run[0])
        return text if re.fullmatch(r"[\s%\x00-\x1f]+", text) else run[0]

    return _ESCAPES.sub(restored, name) if "%" in name else name


def guarded(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
