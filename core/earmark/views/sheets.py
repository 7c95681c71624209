"""A table of text, and its forms: the terminal, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from earmark.views.terminal import console, plain
from earmark_scorer.formats.text import guarded

UNDEFINED = "-"
_GAP, _LEAST_TEXT_WIDTH = 2, 16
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
    return rate(value, min(7, max(0, 1 - math.floor(math.log10(value))))) if value and value > 0 else rate(value, 0)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def print_sheets(sheets: Iterable[Sheet]) -> None:
    for number, sheet in enumerate(sheets):
        if number:
            print()
        print_sheet(sheet)


def print_sheet(sheet: Sheet) -> None:
    """Numbers are never cut: where even narrow words leave them no room, lines run past the edge."""
    from rich import box
    from rich.cells import cell_len
    from rich.table import Table

    out = console()
    if sheet.title:
        out.print(plain(sheet.title), style="bold")
    cells = [list(map(plain, row)) for row in (sheet.headers, *sheet.rows)]
    widths = [
        max(cell_len(line) for cell in column for line in cell.split("\n")) for column in zip(*cells, strict=True)
    ]
    excess = sum(widths) + _GAP * (len(widths) - 1) - out.width
    while excess > 0 and sheet.text and widths[widest := max(sheet.text, key=widths.__getitem__)] > _LEAST_TEXT_WIDTH:
        widths[widest], excess = widths[widest] - 1, excess - 1
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, show_header=any(sheet.headers), padding=(0, 1, 0, 0), pad_edge=False
    )
    for place, (header, width) in enumerate(zip(cells[0], widths, strict=True)):
        table.add_column(header, justify="left" if place in sheet.text else "right", width=width, overflow="fold")
    for row in cells[1:]:
        table.add_row(*row)
    console(width=out.width + max(excess, 0)).print(table)
    for note in sheet.notes:
        out.print(plain(note), style="dim")


def as_csv(rows: Sequence[dict[str, object]]) -> str:
    """Rows of JSON values, at full precision. Undefined is an empty cell."""
    file = io.StringIO()
    writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
    writer.writerow({key: guarded(key) for key in writer.fieldnames})
    writer.writerows(
        {key: guarded(plain(cell)) if isinstance(cell, str) else cell for key, cell in row.items()} for row in rows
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
