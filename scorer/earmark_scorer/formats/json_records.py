"""JSON: a list of records, or lists by recording id. A record is an object, or `[start, end, label]`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, RecordError, at_line
from ..timeline import Timeline
from . import Labels
from .columns import from_header
from .rows import Table
from .tables import timelines_of
from .text import escaped, guarded, read_text, write_lines

_LISTS = ("segments", "records", "events", "labels", "annotations")


def read_json(path: Path) -> Timeline | Labels:
    try:
        content = json.loads(read_text(path).strip() or "[]")
    except json.JSONDecodeError as error:
        raise at_line(path, error.lineno, f"this is not JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON is nested too deeply, or holds an enormous number") from None
    try:
        records = list(_records(content))
        if not records:
            return Timeline()
        keys = list(dict.fromkeys(key for record in records for key in record))
        keys += ["start", "end", "label"] * (keys == ["recording"])
        rows = [[_cell(record.get(key)) for key in keys] for record in records]
        return timelines_of(Table(from_header(keys or [""], rows), rows, []))
    except RecordError as error:
        raise InputError(f"{path}, {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _records(content: Any) -> Iterator[dict[str, Any]]:
    if isinstance(content, list):
        for index, record in enumerate(content):
            if isinstance(record, list) and len(record) == 3:
                yield dict(zip(("start", "end", "label"), record, strict=True))
            elif isinstance(record, dict):
                yield record
            else:
                raise RecordError(index, 'expected {"start": 0, "end": 1, "label": "sp"} or [0, 1, "sp"]')
        return
    lists = [key for key, value in content.items() if isinstance(value, list)] if isinstance(content, dict) else []
    if len(lists) == 1 and lists[0].lower() in _LISTS:
        named = {"recording": content["recording"]} if "recording" in content else {}
        yield from (named | record for record in _records(content[lists[0]]))
    elif isinstance(content, dict) and len(lists) == len(content):
        for recording, own in content.items():
            yield from ({"recording": recording} | record for record in [*_records(own)] or [{}])
    else:
        raise InputError("expected a list of records, or an object with one list for each recording")


def _cell(value: object) -> str:
    """A value as the table reader would find it in a file."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "+".join(value)
    return "" if value is None else guarded(escaped(value, r"\s")) if isinstance(value, str) else json.dumps(value)


def write_json(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = [
        json.dumps({"recording": recording, "start": start, "end": end, "label": label}, ensure_ascii=False)
        for recording, timeline in timelines.items()
        for start, end, label in (timeline if len(timeline) else [(None, None, None)])
    ]
    write_lines(path, ["[", ",\n".join(f"  {record}" for record in records), "]"])
