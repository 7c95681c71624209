"""The leaderboard as one HTML page that needs no network. The page's own parts are in `page/`."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from earmark.audio.decode import is_audio
from earmark.cache.store import Store
from earmark.corpus.corpus import Recording
from earmark.corpus.probe import last_seen
from earmark.files import AnyPath, digest_of, replacing
from earmark.leaderboard.board import Board, Row
from earmark.views.board import board_columns, board_notes, remarks
from earmark.views.names import figure, heading, scoring_text
from earmark_scorer import InputError, Timeline
from earmark_scorer.summary import breakdown, set_name
from earmark_scorer.vocabulary import in_order

_PARTS = Path(__file__).with_name("page")
_MARK = b'<meta name="generator" content="Earmark">'
_MOST_DRAWN = 20  # systems of one board that get bars and timelines

Locator = Callable[[Recording], Path | None]


def write_report(boards: Sequence[Board], out: AnyPath = "report.html", *, audio: AnyPath | None = None) -> Path:
    """Write the page. It links to the audio by relative paths: in the folder `audio`, or where it was last read."""
    out = Path(out)
    if not boards:
        raise InputError("The registry holds no run to report. Make some with `earmark demo` or `earmark run CORPUS`")
    if out.exists() and (out.is_dir() or (out.stat().st_size and _MARK not in out.read_bytes()[:1000])):
        raise InputError(f"{out}: is already there, and is no Earmark report; choose another --out")
    locate = _locator(None if audio is None else Path(audio))
    data = [_board(board, lambda recording: _link(locate(recording), out)) for board in boards]
    page = Template((_PARTS / "page.html").read_text("utf-8")).substitute(
        style=(_PARTS / "page.css").read_text("utf-8"),
        script="\n".join(
            (_PARTS / f"{name}.js").read_text("utf-8") for name in ("dom", "table", "charts", "timelines", "main")
        ),
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
    )
    with replacing(out) as draft:
        draft.write_text(page, "utf-8")
    return out


def _board(board: Board, link: Callable[[Recording], str | None]) -> dict[str, Any]:
    evidence, columns = board.evidence, board_columns(board, None)
    drawn = [row.run for row in board.rows if row.rank][:_MOST_DRAWN]
    recordings = []
    for recording in evidence.recordings if drawn else ():
        outputs = [evidence.timelines[run.id][recording.id] for run in drawn]
        layers = evidence.scoring.layers or in_order(
            {name for one in (recording.reference, *outputs) for name in one.names}
        )
        errors = [
            [
                (round(start, 2), round(end, 2), set_name(due), set_name(given))
                for start, end, due, given in evidence.stretches(run, recording)
                if due != given
            ]
            for run in drawn
        ]
        recordings.append(
            {
                "id": recording.id,
                "seconds": recording.duration or max(recording.span[1], *(one.end for one in outputs)) or 1,
                "audio": link(recording),
                "layers": layers,
                "reference": _lanes(recording.reference, layers),
                "systems": [
                    {"lanes": _lanes(one, layers), "errors": own} for one, own in zip(outputs, errors, strict=True)
                ],
            }
        )
    return {
        "title": board.title,
        "scoring": scoring_text(evidence.scoring, drawn[0].total.scored_share if drawn else None),
        "metric": board.metric,
        "columns": [[name, heading(name)] for name in columns],
        "notes": list(board_notes(board)),
        "rows": [_row(row, board, columns) for row in board.rows],
        "drawn": [{"label": run.label, **breakdown(run.total), "confusion_table": None} for run in drawn],
        "recordings": recordings,
    }


def _row(row: Row, board: Board, columns: Sequence[str]) -> dict[str, Any]:
    return {
        "rank": row.rank,
        "label": row.run.label,
        "remarks": remarks(row.run) + ["other CPU"] * row.other_cpu,
        "pareto": row.pareto,
        "margin": row.margin,
        "values": {name: row.values[name] for name in (*columns, board.metric)},
        "texts": {name: figure(name, row.values[name]) for name in columns},
    }


def _lanes(timeline: Timeline, layers: Sequence[str]) -> list[list[tuple[float, float]]]:
    return [[(round(start, 2), round(end, 2)) for start, end, label in timeline if label == layer] for layer in layers]


def _locator(folder: Path | None) -> Locator:
    if folder is None:
        store = Store()
        return lambda recording: last_seen(recording.digest, store) if recording.digest else None
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    by_stem: dict[str, list[Path]] = {}
    for path in sorted(filter(is_audio, folder.rglob("*"))):
        by_stem.setdefault(path.stem, []).append(path)

    def locate(recording: Recording) -> Path | None:
        """The very file if several share its stem, and otherwise any copy, such as one that a browser can play."""
        files = by_stem.get(recording.id, [])
        same = (file for file in files if len(files) > 1 and digest_of(file) == recording.digest)
        return next(same, files[0] if files else None)

    return locate


def _link(audio: Path | None, page: Path) -> str | None:
    if audio is None:
        return None
    audio, folder = audio.resolve(), page.resolve().parent
    if audio.drive != folder.drive:
        return audio.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(audio, folder)).as_posix()))
