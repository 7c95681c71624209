"""Rows of cells, as spreadsheets and people save them: any usual separator, with titles, gaps and comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, zip_longest
from pathlib import Path

from ..errors import InputError, at_line
from ..ids import names_media
from .columns import Columns, Row, from_cells, from_header, has_only_headings, is_header, is_units, unknown_header
from .layout import Layout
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


def read_table(path: Path, layout: Layout, *, fixed: bool) -> Table:
    """`fixed` is for formats in which start and end come first, and a label runs to the end of its line."""
    text = _read_sheet(path)
    separator = max(_SEPARATORS, key=lambda separator: _fit(path, text, separator))
    rows = list(_split(path, text, separator))
    first = next((at for at, (_, row) in enumerate(rows) if _is_record(row) and not _is_note(row)), len(rows))
    top = next((at for at in range(first) if _heads_table(rows[at][1], layout)), None)
    if top is not None:
        columns, body = _under_header(path, rows[top:], layout)
    else:
        if separator == " ":
            rows = [(line, _rejoin_label(row)) for line, row in rows]
        columns, body = _without_header(path, rows[:first], rows[first:], layout, fixed)
    text_first = 0 in (columns.places.get("recording"), columns.places.get("label"))
    body = [one for one in body if not _is_note(one[1]) or (text_first and _is_hash_name(one[1]))]
    for line, row in body:
        if len(row) > columns.width:
            hint = "; put a decimal comma or a label with a comma in quotes" if separator == "," else ""
            raise at_line(path, line, f"expected {columns.width} cells and found {len(row)}{hint}")
        row += [""] * (columns.width - len(row))
    if len(body) > 1 and _is_total(body[-1][1], columns):
        body.pop()
    return Table(columns, [row for _, row in body], [line for line, _ in body])


def read_cells(path: Path) -> Numbered:
    """The rows of any table, from its header on: the first row that is as wide as most are, or wider."""
    text = _read_sheet(path)
    lines = text[: 200 * _SAMPLE_ROWS].split("\n")[:_SAMPLE_ROWS]
    separator = max(_SEPARATORS[:-1], key=lambda separator: sum(separator in line for line in lines))
    rows = [(line, row) for line, row in _split(path, text, separator) if not row[0].startswith("# ")]
    widths = Counter(len(row) for _, row in rows[:_SAMPLE_ROWS])
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    return list(dropwhile(lambda one: len(one[1]) < usual, rows))


def _read_sheet(path: Path) -> str:
    return re.sub(r'\A"?sep=."?(?=\n)', "", read_text(path).replace("\N{NO-BREAK SPACE}", " "))


def _heads_table(row: Row, layout: Layout) -> bool:
    named = {heading.lower() for heading in layout.headings.values()}
    return is_header(row) or (bool(named) and named <= {cell.lower() for cell in row})


def _under_header(path: Path, rows: Numbered, layout: Layout) -> tuple[Columns, Numbered]:
    """Files that were joined end to end repeat their header."""
    line, header = rows[0]
    body = [one for one in rows if one[1] != header]
    if body and is_units(body[0][1]):
        header = list(map(" ".join, zip_longest(header, body.pop(0)[1], fillvalue="")))
    try:
        return from_header(_uncomment(header), [row for _, row in body], layout), body
    except InputError as error:
        raise at_line(path, line, str(error)) from None


def _without_header(
    path: Path, above: Numbered, records: Numbered, layout: Layout, fixed: bool
) -> tuple[Columns, Numbered]:
    if not records:
        return Columns({"start": 0, "end": 1, "label": 2}, 3), [one for one in above if not has_only_headings(one[1])]
    sample = [row for _, row in records[:_SAMPLE_ROWS] if _is_record(row) and not _is_note(row)]
    try:
        columns = from_cells(sample, layout, fixed=fixed)
    except InputError as error:
        raise at_line(path, records[0][0], str(error)) from None
    for line, row in above:
        if columns.guessed and _may_be_header(row, columns):
            raise at_line(path, line, str(unknown_header(row, sample)))
    return columns, [one for one in above if not _is_title(one[1], columns)] + records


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
    label = columns.places.get("label")
    return row[0].lower().rstrip(":") in ("total", "totals", "sum") and not (label and row[label])


def _is_hash_name(row: Row) -> bool:
    """A row whose id or label merely starts like a comment."""
    return " " not in row[0] and _is_record(row)


def _is_title(row: Row, columns: Columns) -> bool:
    """Whether a row above the first record can be passed over. One that may be a record cannot."""
    if _is_note(row):
        return True
    if len(row) == 1 and "recording" in columns.places and names_media(row[0]):
        return False
    places = [place for role, place in columns.places.items() if role in ("start", "end", "duration")]
    times = [row[place] for place in places if place < len(row)]
    return not any(re.match(r"[-+.]?\d|nan$|inf$|#", cell, re.IGNORECASE) for cell in times)


def _may_be_header(row: Row, columns: Columns) -> bool:
    return _is_title(row, columns) and not _is_note(row) and len(row) == columns.width and len(set(row)) > 1


def _rejoin_label(row: list[str]) -> list[str]:
    """With white space between the cells, a label after the times may have several words, and HTK's score."""
    if len(row) > 3 and is_time(row[0]) and is_time(row[1]) and not is_time(row[2]):
        return [*row[:2], " ".join(row[2:3] if re.fullmatch(r"-\d+\.\d+", row[3]) else row[2:])]
    return row


def _uncomment(header: Row) -> Row:
    return header[1:] if header[0] == "#" and len(header) > 3 and is_header(header[1:3]) else header
