"""A table of text, and its forms: the terminal, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap, zip_longest

from earmark.views.terminal import can_draw, console, find_width, plain, print_styled
from earmark_scorer.formats.text import defuse_formula

UNDEFINED = "-"
_GAP, _LEAST_TEXT_WIDTH = "  ", 16
_FIRST_COMBINING = "\u0300"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


@dataclass(frozen=True)
class Sheet:
    """`text` holds the places of the columns that are words: they are set left, and may wrap."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text: Collection[int] = (0,)
    notes: Sequence[str] = ()


def rate(value: float | None, digits: int = 1) -> str:
    return UNDEFINED if value is None else f"{value:.{digits}f}"


def small(value: float | None) -> str:
    """At least two significant digits, and no exponent."""
    if not value or value < 0:
        return rate(value, 0)
    digits = 1 - math.floor(math.log10(value))
    return rate(value, min(7, max(0, digits)))


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def print_sheets(sheets: Iterable[Sheet]) -> None:
    for number, sheet in enumerate(sheets):
        if number:
            print()
        print_sheet(sheet)


def print_sheet(sheet: Sheet) -> None:
    """Laid out line by line, since rich's own tables take a millisecond for each row."""
    room, cells = find_width(), [list(map(plain, row)) for row in (sheet.headers, *sheet.rows)]
    widths = [max(map(_measure, "\n".join(column).split("\n"))) for column in zip(*cells, strict=True)]
    widths = _fit_widths(widths, sheet.text, room)

    def pad(place: int, cell: str) -> str:
        filler = " " * (widths[place] - _measure(cell))
        return cell + filler if place in sheet.text else filler + cell

    def lay_out(row: Sequence[str]) -> str:
        stacked = zip_longest(*map(_wrap, row, widths), fillvalue="")
        return "\n".join(_GAP.join(starmap(pad, enumerate(line))).rstrip() for line in stacked)

    print_styled("\n".join(_wrap(plain(sheet.title), room)), "bold")
    if any(sheet.headers):
        print_styled(lay_out(cells[0]), "bold")
        print_styled(("─" if can_draw() else "-") * len(_GAP.join(" " * width for width in widths)), "dim")
    if sheet.rows:
        print("\n".join(map(lay_out, cells[1:])))
    for note in sheet.notes:
        print_styled("\n".join(_wrap(plain(note), room)), "dim")


def _measure(text: str) -> int:
    """The terminal's columns that it takes."""
    if max(text, default="") < _FIRST_COMBINING:
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrap(text: str, width: int) -> list[str]:
    if _measure(text) <= width and "\n" not in text:
        return [text]
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(console(), width, overflow="fold")]


def _fit_widths(widths: list[int], text: Collection[int], room: int) -> list[int]:
    """Words make way. Numbers are never cut: where they still have no room, lines run past the edge."""
    widths = [
        min(width, max(room, _LEAST_TEXT_WIDTH)) if place in text else width for place, width in enumerate(widths)
    ]
    excess = sum(widths) + len(_GAP) * (len(widths) - 1) - room
    while excess > 0 and (wide := [place for place in text if widths[place] > _LEAST_TEXT_WIDTH]):
        widths[max(wide, key=widths.__getitem__)] -= 1
        excess -= 1
    return widths


def as_csv(rows: Sequence[Mapping[str, object]], delimiter: str = ",") -> str:
    """Rows of JSON values, at full precision. Undefined is an empty cell."""
    file = io.StringIO()
    names = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.DictWriter(file, names, delimiter=delimiter, lineterminator="\n")
    writer.writerow({key: defuse_formula(key) for key in writer.fieldnames})
    writer.writerows(
        {key: defuse_formula(plain(cell)) if isinstance(cell, str) else cell for key, cell in row.items()}
        for row in rows
    )
    return file.getvalue()


def as_markdown(sheet: Sheet) -> str:
    def text(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", _one_line(cell))

    rule = ["---" if place in sheet.text else "--:" for place in range(len(sheet.headers))]
    rows = [map(text, sheet.headers), rule, *(map(text, row) for row in sheet.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"**{text(sheet.title)}**", table, " ".join(map(text, sheet.notes))])) + "\n"


def as_latex(sheet: Sheet) -> str:
    def text(cell: str) -> str:
        return "".join(_LATEX.get(sign, sign) for sign in _one_line(cell))

    header, *rows = (" & ".join(map(text, row)) + r" \\" for row in (sheet.headers, *sheet.rows))
    columns = "".join("l" if place in sheet.text else "r" for place in range(len(sheet.headers)))
    caption = text(" ".join([f"{sheet.title}.", *sheet.notes]))
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{columns}}}"]
    return "\n".join([*opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}", ""])


def _one_line(cell: str) -> str:
    return " ".join(plain(cell).split())
