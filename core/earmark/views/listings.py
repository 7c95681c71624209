"""The simpler listings: plugins, a corpus, a campaign's plan, and labelled files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from earmark.views.sheets import UNDEFINED, Sheet, clock, rate

_MOST_LABEL_SETS, _MOST_NOTES = 40, 10

Rows = Sequence[Mapping[str, Any]]


def plugin_sheets(plugins: Rows) -> Iterator[Sheet]:
    for kind in dict.fromkeys(plugin["kind"] for plugin in plugins):
        own = [plugin for plugin in plugins if plugin["kind"] == kind]
        for origin in dict.fromkeys(map(_origin, own)):
            rows = [[plugin["name"], _about(plugin)] for plugin in own if _origin(plugin) == origin]
            yield Sheet(f"{kind.capitalize()}s from {origin}", ["", ""], rows, (0, 1))


def _origin(plugin: Mapping[str, Any]) -> str:
    return f"{plugin['origin']} {plugin['version'] or ''}".strip()


def _about(plugin: Mapping[str, Any]) -> str:
    if plugin["problem"]:
        return f"{'' if plugin['kind'] == 'problem' else 'Unavailable: '}{plugin['problem']}"
    parameters = (f"{name}={_value(value)}" for name, value in plugin["parameters"].items())
    layers = [f"layers {','.join(plugin['layers'])};"] if plugin["layers"] else []
    return " ".join([*layers, *parameters, *plugin["suffixes"]]) or str(plugin["about"])


def _value(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_value, value))
    return value if isinstance(value, str) else json.dumps(value)


def corpus_sheet(info: Mapping[str, Any]) -> Sheet:
    splits = info["splits"].values()
    labels = dict.fromkeys(name for split in splits for name in split["labels"])
    rows = [
        ["Recordings", *(str(split["recordings"]) for split in splits)],
        ["With audio", *(str(split["with_audio"]) for split in splits)],
        ["Length", *(clock(split["seconds"]) for split in splits)],
        ["Scored", *(clock(split["scored_seconds"]) for split in splits)],
        *([f"{name} %", *(_share(split, name) for split in splits)] for name in list(labels)[:_MOST_LABEL_SETS]),
    ]
    layers = ", ".join(info["layers"] or ["all"])
    notes = [f"Collar ±{info['collar_s']:g} s. Layers scored: {layers}."]
    if len(labels) > _MOST_LABEL_SETS:
        notes.append(f"--json lists all {len(labels)} sets of labels.")
    if tags := dict.fromkeys(tag for split in splits for tag in split["tags"]):
        notes.append(f"Tags: {', '.join(tags)}.")
    return Sheet(
        f"{info['name']} ({info['digest'][:6]})",
        ["", *info["splits"]],
        rows,
        notes=notes,
    )


def _share(split: Mapping[str, Any], labels: str) -> str:
    return rate(100 * split["labels"][labels] / split["seconds"]) if labels in split["labels"] else UNDEFINED


def plan_sheet(plan: Rows, *, selects: bool) -> Sheet:
    rows = [
        [
            row["corpus"],
            row["split"],
            row["label"],
            row["training"] or UNDEFINED,
            f"{row['cached']} of {row['recordings']}",
        ]
        for row in plan
    ]
    notes = ["The best of each system then runs on the scored split."] if selects else []
    return Sheet(
        f"{len(plan)} run(s) planned", ["Corpus", "Split", "System", "Training", "Cached"], rows, range(4), notes
    )


def summary_sheet(totals: Mapping[str, float], rows: Rows) -> Sheet:
    length_s = totals.get("length_s", 0)
    lines = [
        [
            name.removesuffix("_s").replace("_", " ").capitalize(),
            clock(seconds),
            rate(seconds / 60),
            rate(100 * seconds / length_s if length_s else None),
        ]
        for name, seconds in totals.items()
    ]
    doubtful = [f"{row['recording']}: {row['note']}" for row in rows if row["note"].split(":")[0].isupper()]
    notes = doubtful[:_MOST_NOTES]
    if len(doubtful) > _MOST_NOTES:
        notes.append(f"The table notes {len(doubtful) - _MOST_NOTES} more.")
    return Sheet(f"{len(rows)} recording(s)", ["", "Time", "Minutes", "%"], lines, notes=notes)


def segment_sheet(name: str, records: Sequence[tuple[float, float, str]]) -> Sheet:
    rows = [[clock(start), clock(end), rate(end - start), label] for start, end, label in records]
    notes = [] if rows else ["No speech, music or noise was found."]
    return Sheet(name, ["Start", "End", "Seconds", "Label"], rows, (3,), notes)
