"""The leaderboard as one HTML page that needs no network. The page's own parts are in `page/`."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template
from typing import Any

from earmark.files import AnyPath, replacing
from earmark.leaderboard.board import Board
from earmark.leaderboard.rows import Row
from earmark.views.board import choose_columns, describe_row, describe_units, find_scored_share, list_caveats
from earmark.views.charts import MOST_DRAWN, choose_drawn, draw_charts
from earmark.views.links import find_audio, make_link
from earmark.views.names import explain, figure, heading, name_layer, scoring_text
from earmark.views.tracks import pack_recordings
from earmark_scorer import InputError
from earmark_scorer.cases import group_by_tag
from earmark_scorer.vocabulary import PLAIN_NAMES

_PARTS = Path(__file__).with_name("page")
_SCRIPTS = ("dom", "table", "errors", "player", "timelines", "main")
_MARK = b'<meta name="generator" content="Earmark">'
_MOST_TAGS, _MOST_VALUES = 8, 24
_KINDS = {
    "pretrained": "it was trained elsewhere, and is used as it is",
    "submitted": "its labels were made elsewhere, so it was not timed",
    "command": "an outside program",
    "saved": "a model from a file",
}


def write_report(boards: Sequence[Board], out: AnyPath = "report.html", *, audio: AnyPath | None = None) -> Path:
    """Write the page. It links to the audio by relative paths: in the folder `audio`, or wherever that is found.

    >>> from earmark import leaderboards, submit
    >>> _ = submit("copy", "toy/test", "toy", "page.db")
    >>> write_report(leaderboards("page.db")).name
    'report.html'
    """
    out, folder = Path(out), None if audio is None else Path(audio)
    if not boards:
        raise InputError("The registry holds no run to report. Make some with `earmark demo` or `earmark run CORPUS`")
    if out.exists() and (out.is_dir() or (out.stat().st_size and _MARK not in out.read_bytes()[:1000])):
        raise InputError(f"{out}: is already there, and is no Earmark report; choose another --out")
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    data = json.dumps([_describe_board(board, folder, out) for board in boards], separators=(",", ":"), allow_nan=False)
    page = Template((_PARTS / "page.html").read_text("utf-8")).substitute(
        style=(_PARTS / "page.css").read_text("utf-8"),
        script="\n".join((_PARTS / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        data=base64.b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode(),
    )
    with replacing(out) as draft:
        draft.write_text(page, "utf-8")
    return out


def _describe_board(board: Board, folder: Path | None, page: Path) -> dict[str, Any]:
    evidence, columns, drawn = board.evidence, choose_columns(board), choose_drawn(board)
    lengths: dict[str, float | None] = {}
    links: dict[str, str] = {}
    for run in evidence.samples if drawn else ():
        prefix = f"{run.corpus}/" if len(evidence.samples) > 1 else ""
        lengths |= {prefix + id_: length for id_, (length, _) in evidence.registry.audio(run.split_digest).items()}
        links |= {
            prefix + id_: make_link(path, page) for id_, path in find_audio(run, evidence.registry, folder).items()
        }
    return {
        "title": board.title,
        "scoring": scoring_text(evidence.scoring),
        "highest": board.highest,
        "about": list(_explain_board(board)),
        "metric": board.metric,
        "columns": [{"name": name, "title": heading(name), "about": explain(name)} for name in columns],
        "notes": list(_list_notes(board)),
        "names": PLAIN_NAMES,
        "rows": [_describe_row(row, columns) for row in board.rows],
        "drawn": [row.label for row in drawn],
        "charts": [chart._asdict() for chart in draw_charts(board)],
        "tags": list(_break_down(board, drawn)),
        "recordings": pack_recordings(drawn, lengths, links),
    }


def _explain_board(board: Board) -> Iterator[str]:
    evidence, share = board.evidence, find_scored_share(board)
    layers = evidence.scoring.layers or (board.rows[0].layer_names if board.rows else ())
    yield (
        f"Each system labelled {len(evidence.truths)} recording(s), and was compared with the reference labels. "
        f"The scored layers, which may overlap, are: {', '.join(map(name_layer, layers[:20])) or 'none'}."
    )
    yield f"The rank is set by {heading(board.metric)}, and {'higher' if board.highest else 'lower'} is better."
    if any(row.margin is not None for row in board.rows):
        yield (
            f"± is the 95 % confidence interval, from {describe_units(evidence.units)}: how far the figure might move "
            "on other audio of this kind. Systems that cannot be told apart share a rank."
        )
    if evidence.scoring.collar_s and share is not None:
        yield (
            f"Nobody can place a boundary exactly, so {evidence.scoring.collar_s:g} s on each side of each one in the "
            f"reference is not scored. That is the collar, and it leaves {share:.1f} % of the time."
        )


def _list_notes(board: Board) -> Iterator[str]:
    kinds = {row.run.kind for row in board.rows}
    yield from (f"{kind.capitalize()}: {meaning}." for kind, meaning in _KINDS.items() if kind in kinds)
    yield from list_caveats(board)
    if sum(bool(row.rank) for row in board.rows) > MOST_DRAWN:
        yield f"The charts and timelines show the best {MOST_DRAWN}; --system picks others."


def _describe_row(row: Row, columns: Sequence[str]) -> dict[str, Any]:
    remarks = describe_row(row, name_layer)
    if row.other_cpu:
        remarks.append("other CPU")
    return {
        "rank": row.rank,
        "label": row.label,
        "remarks": remarks,
        "pareto": row.pareto,
        "margin": row.margin,
        "values": {name: row.value(name) for name in columns},
        "texts": {name: figure(name, row.value(name)) for name in columns},
    }


def _break_down(board: Board, drawn: Sequence[Row]) -> Iterator[tuple[str, Any]]:
    """For each tag that sorts the recordings into a few groups, each group's size and each row's figure on it."""
    truths = board.evidence.truths
    groups = {tag: group_by_tag(truths, tag) for tag in dict.fromkeys(tag for truth in truths for tag in truth.tags)}
    for tag in [tag for tag, own in groups.items() if 1 < len(own) <= _MOST_VALUES][: _MOST_TAGS if drawn else 0]:
        columns = []
        for value, places in groups[tag].items():
            evidence = board.evidence.narrow(tag, value)
            values = [Row(row.seeds, evidence, row.metrics).value(board.metric) for row in drawn]
            texts = [figure(board.metric, one) for one in values]
            columns.append({"value": value, "count": len(places), "values": values, "texts": texts})
        yield tag, columns
