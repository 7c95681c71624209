"""Bringing an older registry up to date. Each step takes a schema version to the next."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, insert

from earmark.corpus.identity import digest_split
from earmark.registry import schema
from earmark.registry.packing import checksum, to_text
from earmark_scorer import InputError, Timeline
from earmark_scorer.cases import Truth

Row = dict[str, Any]


def migrate(connection: Connection, version: int) -> None:
    """Apply every step from `version` on, inside the caller's transaction."""
    for step in range(version, schema.VERSION):
        STEPS[step](connection)
    connection.exec_driver_sql(f"PRAGMA user_version = {schema.VERSION}")


def _identify_boards_by_split(connection: Connection) -> None:
    """Format 1 filed runs under their whole corpus. Corpora that differ only outside a split now share it."""
    names = ("outputs", "runs", "recordings", "corpora", "sqlite_sequence")
    old = {
        name: [dict(row) for row in connection.exec_driver_sql(f"SELECT * FROM {name}").mappings()] for name in names
    }
    for name in names[:-1]:
        connection.exec_driver_sql(f"DROP TABLE {name}")
    schema.metadata.create_all(connection)
    recordings, new_ids, digests = _convert_recordings(old["recordings"])
    corpora = {row["digest"]: row["name"] for row in old["corpora"]}
    tallies = defaultdict(list)
    run_ids = {row["id"] for row in old["runs"]}
    outputs = [row for row in old["outputs"] if row["recording"] in new_ids and row["run"] in run_ids]
    for row in outputs:
        tallies[row["run"]].append(row["tally"])
        row.update(recording=new_ids[row["recording"]], checksum=checksum([row["timeline"]]), scores=None)
    for row in old["runs"]:
        digest = row["corpus"]
        row.update(corpus=corpora.get(digest, "?"), corpus_digest=digest, layers=row["layers"] or "null")
        row.update(split_digest=digests.get((digest, row["split"]), digest), sources="{}", aliases="{}")
        row.update(training=digest if row["kind"] == "trained" else None, figures="null", units="null")
        row.update(checksum=checksum([row["figures"], row["units"], *tallies[row["id"]]]))
    for table, rows in ((schema.recordings, recordings), (schema.runs, old["runs"]), (schema.outputs, outputs)):
        if rows:
            connection.execute(insert(table), rows)
    connection.exec_driver_sql("DELETE FROM sqlite_sequence")
    for row in old["sqlite_sequence"]:
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (row["name"], row["seq"]))


def _convert_recordings(rows: list[Row]) -> tuple[list[Row], dict[int, int], dict[tuple[str, str], str]]:
    """The rows to keep, each old id's new one, and the digest of each corpus's split."""
    splits = defaultdict(list)
    for row in rows:
        splits[row["corpus"], row["split"]].append(row)
    kept: dict[tuple[str, str], Row] = {}
    new_ids, digests = {}, {}
    for split, own in splits.items():
        try:
            truths = [Truth(row["name"], Timeline(json.loads(row["reference"])), _region(row)) for row in own]
            digest = digest_split(zip(truths, (row["audio_digest"] for row in own), strict=True), None)
        except (ValueError, TypeError, InputError):  # It is damaged, which reading it will say.
            digest = to_text(split)
        digests[split] = digest
        for row in own:
            values = {name: row[name] for name in ("id", "name", "duration", "audio_digest", "reference")}
            values |= {"split_digest": digest, "region": row["region"] or "null", "tags": "{}"}
            values["checksum"] = checksum([values["reference"], values["region"]])
            new_ids[row["id"]] = kept.setdefault((digest, row["name"]), values)["id"]
    return list(kept.values()), new_ids, digests


def _region(row: Row) -> Any:
    return json.loads(row["region"] or "null")


STEPS: dict[int, Callable[[Connection], None]] = {1: _identify_boards_by_split}
