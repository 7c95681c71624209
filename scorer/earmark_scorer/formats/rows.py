"""Rows of cells, as spreadsheets and people save them: any usual separator, with titles, gaps and comments."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from ..errors import InputError, at_line
from .columns import Columns, Row, from_cells, from_header, is_header, is_units, names_audio, unknown_header
from .text import read_text
from .times import is_time

_SEPARATORS = ("\t", ";", "|", ",", " ")
_SAMPLE_ROWS = 200
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0¡¿]+[!?]|#N/A|#{4,}")

Numbered = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    """Records with their lines in the file. Each row is as wide as the columns."""

    columns: Columns
    rows: list[list[str]]
    lines: list[int]


def read_table(path: Path, *, fixed: bool) -> Table:
    """`fixed` is for formats in which start and end come first, and a label runs to the end of its line."""
    text = re.sub(r'\A"?sep=."?(?=\n)', "", read_text(path).replace("\N{NO-BREAK SPACE}", " "))
    separator = max(_SEPARATORS, key=lambda separator: _fit(path, text, separator))
    rows = list(_split(path, text, separator))
    first = next((at for at, (_, row) in enumerate(rows) if _is_record(row) and not _is_note(row)), len(rows))
    top = next((at for at in range(first) if is_header(rows[at][1])), None)
    if top is not None:
        columns, body = _under_header(path, rows[top:])
    else:
        rows = [(line, _label_rejoined(row)) for line, row in rows] if separator == " " else rows
        columns, body = _without_header(path, rows[:first], rows[first:], fixed)
    text_first = columns.places.get("recording") == 0 or columns.places["label"] == 0
    body = [one for one in body if not _is_note(one[1]) or (text_first and _is_hash_name(one[1]))]
    for line, row in body:
        if len(row) > columns.width:
            hint = "; put a decimal comma or a label with a comma in quotes" if separator == "," else ""
            raise at_line(path, line, f"expected {columns.width} cells and found {len(row)}{hint}")
        row += [""] * (columns.width - len(row))
    if len(body) > 1 and _is_total(body[-1][1], columns):
        body.pop()
    return Table(columns, [row for _, row in body], [line for line, _ in body])


def _under_header(path: Path, rows: Numbered) -> tuple[Columns, Numbered]:
    """Files that were joined end to end repeat their header."""
    line, header = rows[0]
    body = [one for one in rows if one[1] != header]
    if body and is_units(body[0][1]):
        header = list(map(" ".join, zip_longest(header, body.pop(0)[1], fillvalue="")))
    try:
        return from_header(_uncommented(header), [row for _, row in body]), body
    except InputError as error:
        raise at_line(path, line, str(error)) from None


def _without_header(path: Path, above: Numbered, records: Numbered, fixed: bool) -> tuple[Columns, Numbered]:
    if not records:
        return Columns({"start": 0, "end": 1, "label": 2}, 3), above
    sample = [row for _, row in records[:_SAMPLE_ROWS] if _is_record(row) and not _is_note(row)]
    try:
        columns = from_cells(sample, times_first=fixed)
    except InputError as error:
        raise at_line(path, records[0][0], str(error)) from None
    return columns, [one for one in above if not _is_title(path, *one, columns)] + records


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with their lines. Cells are stripped, and empty ones at the end dropped."""
    rows = enumerate(map(str.split, io.StringIO(text)), 1) if separator == " " else _quoted_rows(path, text, separator)
    for line, row in rows:
        cells = list(map(str.strip, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def _quoted_rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            if reader.line_num > line and any(_swallows_a_record(cell, separator) for cell in row):
                raise at_line(path, line, "a quotation mark opens here and is not closed on its line")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise at_line(path, line, f"{error}; is a quotation mark left open?") from None


def _swallows_a_record(cell: str, separator: str) -> bool:
    return any(_is_record(line.split(separator)) for line in cell.split("\n")[1:])


def _fit(path: Path, text: str, separator: str) -> tuple[bool, int]:
    """How well a separator explains the start of the file: whether it gives a header, and how many records."""
    head = text[: 200 * _SAMPLE_ROWS]
    try:
        rows = [row for _, row in islice(_split(path, head, separator), _SAMPLE_ROWS)]
    except InputError:
        rows = [line.split(separator) for line in head.split("\n")[:_SAMPLE_ROWS]]
    records = sum(map(_is_record, rows))
    return (records > 0 or separator != " ") and any(map(is_header, rows[:20])), records


def _is_record(row: Row) -> bool:
    return sum(map(is_time, row)) >= 2


def _is_note(row: Row) -> bool:
    """A comment, or the frequency range that Audacity writes under a label."""
    comment = row[0].startswith(("#", ";;", "```")) and not (
        len(row) > 1 and _SPREADSHEET_ERROR.fullmatch(row[0]) and any(map(is_time, row))
    )
    return comment or row[0] == "\\"


def _is_total(row: Row, columns: Columns) -> bool:
    return row[0].lower().rstrip(":") in ("total", "totals", "sum") and (
        columns.places["label"] == 0 or not row[columns.places["label"]]
    )


def _is_hash_name(row: Row) -> bool:
    """A row whose id or label merely starts like a comment."""
    return " " not in row[0] and _is_record(row)


def _is_title(path: Path, line: int, row: Row, columns: Columns) -> bool:
    """Whether a row above the first record can be passed over. One that may be a record or a header cannot."""
    if _is_note(row):
        return True
    if len(row) == 1 and "recording" in columns.places and names_audio(row[0]):
        return False
    times = [row[place] for role in ("start", "end") if (place := columns.places[role]) < len(row)]
    if any(re.match(r"[-+.]?\d|nan$|inf$|#", cell, re.IGNORECASE) for cell in times):
        return False
    if len(row) == columns.width and len(set(row)) > 1:
        raise at_line(path, line, str(unknown_header(row)))
    return True


def _label_rejoined(row: list[str]) -> list[str]:
    """With white space between the cells, a label after the times may have several words, and HTK's score."""
    if len(row) > 3 and is_time(row[0]) and is_time(row[1]) and not is_time(row[2]):
        return [*row[:2], " ".join(row[2:3] if re.fullmatch(r"-\d+\.\d+", row[3]) else row[2:])]
    return row


def _uncommented(header: Row) -> Row:
    return header[1:] if header[0] == "#" and len(header) > 3 and is_header(header[1:3]) else header
