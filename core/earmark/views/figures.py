"""Each of a board's charts as a file, for a paper."""

import io
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from earmark.files import AnyPath
from earmark.labelling.receipts import check_ours, write_own
from earmark.leaderboard.board import Board
from earmark.views.charts import draw_charts
from earmark_scorer import InputError


def write_charts(boards: Sequence[Board], folder: AnyPath = "charts", *, format: str = "svg") -> list[Path]:
    """Write each chart of each board as SVG or PDF, and return the files.

    >>> from earmark import leaderboards, submit
    >>> _ = submit("copy", "toy/test", "toy", "drawn.db", layers="sp")
    >>> [file.name for file in write_charts(leaderboards("drawn.db"))]
    ['toy-test-layer-sp.svg']
    """
    format = format.lower()
    if format not in ("svg", "pdf"):
        raise InputError(f"Charts are written as svg or pdf, not as {format!r}")
    if format == "pdf" and not find_spec("svglib"):
        raise InputError("PDF charts need svglib; install it with: pip install svglib")
    if not boards:
        raise InputError("The registry holds no run to draw. Make some with `earmark demo` or `earmark run CORPUS`")
    drawings: dict[Path, str] = {}
    for board in boards:
        runs = board.evidence.samples
        for chart in draw_charts(board):
            parts = [*(run.corpus for run in runs), runs[0].split, *board.group.values(), chart.kind, chart.subject]
            stem = re.sub(r"\W+", "-", " ".join(parts)).strip("-")[:150]
            names = (Path(folder, f"{name}.{format}") for name in (stem, f"{stem}-{len(drawings)}"))
            drawings[next(name for name in names if name not in drawings)] = chart.svg
    for path in drawings:
        check_ours(path)
    for path, svg in drawings.items():
        write_own(path, _convert_to_pdf(svg) if format == "pdf" else svg.encode())
    return list(drawings)


def _convert_to_pdf(svg: str) -> bytes:
    from reportlab.graphics import renderPDF
    from svglib.svglib import svg2rlg

    return bytes(renderPDF.drawToString(svg2rlg(io.BytesIO(svg.encode()))))
