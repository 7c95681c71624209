"""JSON: a list of records, or lists by recording id. A record is an object, or `[start, end, label]`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, RecordError, at_line
from ..ids import short_forms
from ..labels import Labels
from ..timeline import Timeline
from .columns import from_header
from .layout import Layout
from .rows import Table
from .tables import timelines_of
from .text import defuse_formula, escape, read_text, write_lines

_LISTS = ("segments", "records", "events", "labels", "annotations")


def read_json(path: Path, layout: Layout) -> Timeline | Labels:
    text = read_text(path).strip() or "[]"
    try:
        content = _parse(text)
    except json.JSONDecodeError as error:
        raise at_line(path, error.lineno, f"this is not JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON is nested too deeply, or holds an enormous number") from None
    return read_records(content, layout, str(path))


def _parse(text: str) -> Any:
    """One JSON value, or an object on each line."""
    lines = text.split("\n")
    if all(line.startswith("{") and line.rstrip().endswith("}") for line in lines) and '"start"' in lines[0]:
        records = [json.loads(line) for line in lines]
        if "start" in records[0]:
            return records
    return json.loads(text)


def read_records(content: Any, layout: Layout, source: str) -> Timeline | Labels:
    try:
        records = list(_records(content))
        if not records:
            return Timeline()
        keys = list(dict.fromkeys(key for record in records for key in record))
        if keys == ["recording"]:
            keys += ["start", "end", "label"]
        rows = [[_cell(record.get(key)) for key in keys] for record in records]
        return timelines_of(Table(from_header(list(map(str, keys)) or [""], rows, layout), rows, []))
    except RecordError as error:
        raise InputError(f"{source}, {error}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _records(content: Any) -> Iterator[dict[str, Any]]:
    if isinstance(content, list):
        for index, record in enumerate(content):
            if isinstance(record, list) and len(record) == 3:
                yield dict(zip(("start", "end", "label"), record, strict=True))
            elif isinstance(record, dict):
                yield from _label_studio_regions(record) or [record]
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


def _label_studio_regions(task: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records of a Label Studio task, in its short export or its full one. None for any other object."""
    audio = task["data"].get("audio") if isinstance(task.get("data"), dict) else task.get("audio")
    if not isinstance(audio, str) or "id" not in task or "start" in task:
        return None
    regions = [item for value in task.values() if isinstance(value, list) for item in value if isinstance(item, dict)]
    if isinstance(task.get("annotations"), list):
        kept = [one for one in task["annotations"] if isinstance(one, dict) and not one.get("was_cancelled")]
        if len(kept) > 1:
            raise InputError(f"task {task['id']} has {len(kept)} annotations; export one for each task")
        results = [result for one in kept if isinstance(one.get("result"), list) for result in one["result"]]
        regions = [result["value"] for result in results if isinstance(result, dict) and "value" in result]
    elif not regions and "annotator" not in task:
        return None
    recording = {"recording": short_forms(audio)[-1]}
    records = [
        recording | {"start": region.get("start"), "end": region.get("end"), "label": label}
        for region in regions
        if isinstance(region, dict) and isinstance(region.get("labels"), list)
        for label in region["labels"]
    ]
    return records or [recording]


def _cell(value: object) -> str:
    """A value as the table reader would find it in a file. A DataFrame has NaN for an empty cell."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "+".join(value)
    if isinstance(value, str):
        return defuse_formula(escape(value))
    return "" if value is None or str(value) in ("nan", "<NA>") else json.dumps(value, default=str)


def write_json(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = [
        json.dumps({"recording": recording, "start": start, "end": end, "label": label}, ensure_ascii=False)
        for recording, timeline in timelines.items()
        for start, end, label in (timeline if len(timeline) else [(None, None, None)])
    ]
    write_lines(path, ["[", ",\n".join(f"  {record}" for record in records), "]"])
