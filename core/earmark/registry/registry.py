"""Storing and reading runs. Each call is one transaction, so a run is there whole or not at all."""

import hashlib
import json
import shlex
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from earmark.files import AnyPath
from earmark.registry import schema
from earmark.registry.connect import Database
from earmark.registry.packing import checksum, pack_scores, to_text, unpack_scores
from earmark.registry.privacy import make_publishable, without_folders
from earmark.registry.run import Run, has_other_code, has_other_training
from earmark.registry.schema import STORED_METRICS, outputs, recordings, runs
from earmark_scorer import METRICS, Frames, InputError, Scoring, Tally, Timeline
from earmark_scorer.cases import Truth
from earmark_scorer.units import Units

_JSON_COLUMNS = ("parameters", "changed", "covers", "provenance", "sources", "aliases", "figures", "units")
_PLAIN_COLUMNS = [one.name for one in fields(Run) if one.name in runs.c and one.name not in (*_JSON_COLUMNS, "id")]
_UNREADABLE = (ValueError, TypeError, LookupError, InputError, zlib.error)

Audible = tuple[float | None, str | None]
"""A recording's length, and the digest of its audio."""


class DamageError(InputError):
    """A part of the registry does not match its checksum."""


class Registry:
    """A SQLite file of runs, with all that is needed to score them again without the audio."""

    def __init__(self, path: AnyPath = "registry.db") -> None:
        self.path = Path(path)
        self._database = Database(self.path)

    def check(self) -> None:
        """Make sure that runs can be stored, before the work is done."""
        with self._database.transaction(write=True) as connection:
            connection.execute(delete(runs).where(runs.c.id < 0))

    def add(self, run: Run, truths: Sequence[Truth]) -> Run:
        """Store a run with its `score`, and return it with its id. One that repeats the newest is not added."""
        run = _finish(run)
        results = [_pack_case(case) for case in run.score.cases] if run.score else []
        packed = {row["scores"]: row.pop("content") for row in results}
        values = {name: getattr(run, name) for name in _PLAIN_COLUMNS}
        values |= {name: to_text(getattr(run, name)) for name in _JSON_COLUMNS}
        values |= {"status": run.status, "collar_s": run.scoring.collar_s, "layers": to_text(run.scoring.layers)}
        content = [value for name, value in values.items() if name not in ("created", "wall_s", "peak_mb")], results
        values["fingerprint"] = hashlib.sha256(to_text(content).encode()).hexdigest()[:24]
        values["checksum"] = checksum([values["figures"], values["units"], *(row["tally"] for row in results)])
        values |= {name: (run.figures or {}).get(name) for name in STORED_METRICS}
        with self._database.transaction(write=True) as connection:
            ids = _add_split(connection, run.split_digest, truths)
            if repeated := _find_repeat(connection, run, values["fingerprint"]):
                return replace(run, id=repeated.id, created=repeated.created)
            run = replace(run, id=connection.execute(insert(runs).values(values).returning(runs.c.id)).scalar_one())
            if results:
                rows = [row | {"run": run.id, "recording": ids[row["recording"]]} for row in results]
                connection.execute(insert(outputs), rows)
            if rows := [{"digest": digest, "content": content} for digest, content in packed.items() if digest]:
                connection.execute(insert(schema.scores).prefix_with("OR REPLACE"), rows)
        return run

    def runs(self) -> list[Run]:
        """Every run, oldest first. One whose rows have been harmed is marked `damaged`."""
        with self._database.transaction(write=False) as connection:
            sums = _sum_tallies(connection, None)
            return [
                _read_run(row, sums[row["id"]]) for row in connection.execute(select(runs).order_by("id")).mappings()
            ]

    def truths(self, split_digest: str) -> list[Truth]:
        query = select(recordings).where(recordings.c.split_digest == split_digest).order_by(recordings.c.name)
        with self._database.transaction(write=False) as connection:
            rows = connection.execute(query).all()
        try:
            if not rows or any(checksum([row.reference, row.region]) != row.checksum for row in rows):
                raise ValueError
            return [_read_truth(row) for row in rows]
        except _UNREADABLE:
            cure = "Run or submit any system on that corpus to store them anew"
            raise DamageError(
                f"{self.path}: the references of the split {split_digest[:6]} are damaged. {cure}"
            ) from None

    def audio(self, split_digest: str) -> dict[str, Audible]:
        query = select(recordings.c.name, recordings.c.duration, recordings.c.audio_digest)
        with self._database.transaction(write=False) as connection:
            rows = connection.execute(query.where(recordings.c.split_digest == split_digest))
            return {name: (duration, digest) for name, duration, digest in rows}

    def tallies(self, run: Run) -> dict[str, Tally]:
        return self._read_outputs(
            run, [outputs.c.tally], lambda text: Tally.from_json(json.loads(text), run.scoring.layers)
        )

    def timelines(self, run: Run) -> dict[str, Timeline]:
        def read(text: str, expected: int) -> Timeline:
            if checksum([text]) != expected:
                raise ValueError
            return Timeline(json.loads(text))

        return self._read_outputs(run, [outputs.c.timeline, outputs.c.checksum], read)

    def scores(self, run: Run) -> dict[str, Frames | None]:
        def read(digest: str | None, content: bytes) -> Frames | None:
            return None if digest is None else unpack_scores(content)

        content = select(schema.scores.c.content).where(schema.scores.c.digest == outputs.c.scores).scalar_subquery()
        return self._read_outputs(run, [outputs.c.scores, content], read)

    def remove(self, ids: Collection[int]) -> None:
        """Delete these runs, and any references and scores that only they had."""
        with self._database.transaction(write=True) as connection:
            for id_ in ids:
                connection.execute(delete(runs).where(runs.c.id == id_))
            connection.execute(delete(recordings).where(recordings.c.split_digest.not_in(select(runs.c.split_digest))))
            used = select(outputs.c.scores).where(outputs.c.scores.is_not(None))
            connection.execute(delete(schema.scores).where(schema.scores.c.digest.not_in(used)))

    def damage(self, run: Run) -> DamageError:
        return DamageError(
            f"{self.path}: run {run.id} ({run.label}) is damaged. "
            f"Remove it with: earmark remove '#{run.id}' --registry {shlex.quote(str(self.path))}"
        )

    def _read_outputs(self, run: Run, columns: Sequence[Any], read: Callable[..., Any]) -> dict[str, Any]:
        query = select(recordings.c.name, *columns).join_from(outputs, recordings).where(outputs.c.run == run.id)
        with self._database.transaction(write=False) as connection:
            rows = connection.execute(query.order_by(recordings.c.name)).all()
        try:
            return {name: read(*values) for name, *values in rows}
        except _UNREADABLE:
            raise self.damage(run) from None


def _finish(run: Run) -> Run:
    """The run with its figures, and with nothing of this machine's folders."""
    run = replace(run, parameters=make_publishable(run.parameters), provenance=make_publishable(run.provenance))
    if run.score is None:
        return replace(run, error=run.error and without_folders(run.error))
    units = Units.of([case.truth for case in run.score.cases]).divide(run.score)
    return replace(run, figures=run.score.summary(), units=[METRICS["ser"].ratios(unit)["all"] for unit in units])


def _pack_case(case: Any) -> dict[str, Any]:
    timeline = to_text(list(case.output.timeline))
    content = None if case.output.scores is None else pack_scores(case.output.scores)
    return {
        "recording": case.truth.id,
        "tally": to_text(case.tally.to_json()),
        "timeline": timeline,
        "checksum": checksum([timeline]),
        "scores": content and hashlib.sha256(content).hexdigest()[:24],
        "content": content,
    }


def _add_split(connection: Connection, digest: str, truths: Sequence[Any]) -> dict[str, int]:
    """The ids of a split's recordings. Its first run stores them; later ones renew their tags and mend them."""
    query = select(recordings).where(recordings.c.split_digest == digest)
    stored = {row.name: row for row in connection.execute(query)}
    new, renewed = [], []
    for truth in truths:
        row, tags = stored.get(truth.id), to_text(truth.tags)
        if row is not None and checksum([row.reference, row.region]) == row.checksum and tags in (row.tags, "{}"):
            continue
        values: dict[str, Any] = {"region": to_text(truth.region), "reference": to_text(list(truth.reference))}
        values |= {"checksum": checksum(values.values()), "tags": tags}
        if row is None:
            new.append(values | {"name": truth.id, "duration": truth.duration, "audio_digest": truth.digest})
        else:
            renewed.append(values | {"row": row.id})
    if renewed:
        connection.execute(update(recordings).where(recordings.c.id == bindparam("row")), renewed)
    if new:
        connection.execute(insert(recordings).values(split_digest=digest), new)
    rows = connection.execute(query.with_only_columns(recordings.c.name, recordings.c.id))
    return {row.name: row.id for row in rows}


def _find_repeat(connection: Connection, run: Run, fingerprint: str) -> Run | None:
    """The newest run of this row, if it is this very result and no newer run of the system has other code or data."""
    same = select(runs).where(runs.c.split_digest == run.split_digest, runs.c.system == run.system)
    twin = connection.execute(same.where(runs.c.fingerprint == fingerprint).order_by(-runs.c.id)).mappings().first()
    if twin is None:
        return None
    stored = _read_run(twin, _sum_tallies(connection, twin["id"])[twin["id"]])
    later = select(runs).where(runs.c.id > stored.id, (runs.c.system == run.system) | runs.c.training.is_not(None))
    for other in (_read_run(row, 0) for row in connection.execute(later).mappings()):
        replaces = other.board == run.board and other.variant == run.variant
        retrained = other.board == run.board and has_other_training(run, other)
        if replaces or retrained or (other.system == run.system and has_other_code(run, other)):
            return None
    return None if stored.damaged else stored


def _sum_tallies(connection: Connection, run: int | None) -> dict[int, int]:
    query = select(outputs.c.run, outputs.c.tally)
    sums: dict[int, int] = defaultdict(int)
    for owner, text in connection.execute(query if run is None else query.where(outputs.c.run == run)):
        sums[owner] += checksum([text])
    return sums


def _read_run(row: Any, tally_sum: int) -> Run:
    values = {name: row[name] for name in _PLAIN_COLUMNS}
    damaged = checksum([row["figures"], row["units"]]) + tally_sum != row["checksum"]
    try:
        read = {name: json.loads(row[name]) for name in _JSON_COLUMNS}
        read |= {"changed": tuple(read["changed"]), "covers": tuple(read["covers"])}
        scoring = _make_scoring(row["collar_s"], row["layers"])
    except _UNREADABLE:
        return Run(**values, scoring=Scoring(), damaged=True, id=row["id"])
    return Run(**values, **read, scoring=scoring, damaged=damaged, id=row["id"])


@lru_cache(maxsize=64)
def _make_scoring(collar_s: float, layers: str) -> Scoring:
    return Scoring(collar_s, json.loads(layers))


def _read_truth(row: Any) -> Truth:
    region = json.loads(row.region)
    return Truth(
        row.name, Timeline(json.loads(row.reference)), region and list(map(tuple, region)), json.loads(row.tags)
    )
