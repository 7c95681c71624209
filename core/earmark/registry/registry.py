"""Storing and reading runs. Each call is one transaction, so a run is there whole or not at all."""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, delete, insert, select
from sqlalchemy.dialects.sqlite import insert as upsert

from earmark.registry.connect import transaction
from earmark.registry.privacy import publishable, without_folders
from earmark.registry.run import Run
from earmark.registry.schema import STORED_METRICS, corpora, outputs, recordings, runs
from earmark_scorer import METRICS, Scoring, Tally, Timeline, tally

if TYPE_CHECKING:
    from earmark.corpus.corpus import Corpus, Recording

_PLAIN_COLUMNS = [one.name for one in fields(Run) if one.name in runs.c and one.name not in ("id", "corpus")]


class Registry:
    """A SQLite file of runs, with all that is needed to score them again without the audio."""

    def __init__(self, path: str | os.PathLike[str] = "registry.db") -> None:
        self.path = Path(path)

    def check(self) -> None:
        """Make sure that runs can be stored, before the work is done."""
        with transaction(self.path, write=True) as connection:
            connection.execute(delete(runs).where(runs.c.id < 0))

    def add(self, run: Run, corpus: Corpus, timelines: Mapping[str, Timeline]) -> Run:
        """Score and store a run, and return it with its id and tallies. One that repeats the newest is not added."""
        scored = corpus.splits[run.split] if run.error is None else ()
        run = replace(
            run,
            tallies={one.id: tally(one.reference, timelines[one.id], run.scoring, region=one.region) for one in scored},
            parameters=publishable(run.parameters),
            provenance=publishable(run.provenance),
            error=run.error and without_folders(run.error),
        )
        records = {one.id: list(timelines[one.id]) for one in scored}
        content = run.row, run.kind, run.covers, run.error, run.cpu_s, run.train_s, run.provenance, records
        fingerprint = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
        with transaction(self.path, write=True) as connection:
            ids = _add_corpus(connection, corpus, run.split)
            same = select(runs).where(runs.c.corpus == corpus.digest, runs.c.system == run.system).order_by(-runs.c.id)
            rows = connection.execute(same).all()
            newest = next((row for row in rows if _run(row, corpus.name, {}).row == run.row), None)
            if newest is not None and newest.fingerprint == fingerprint:
                return replace(run, id=newest.id, created=newest.created)
            values = {name: getattr(run, name) for name in _PLAIN_COLUMNS}
            values |= {name: METRICS[name](run.total) for name in STORED_METRICS}
            values |= {"corpus": corpus.digest, "status": run.status, "fingerprint": fingerprint, **vars(run.scoring)}
            run = replace(run, id=connection.execute(insert(runs).values(values).returning(runs.c.id)).scalar_one())
            if scored:
                results = [
                    {"run": run.id, "recording": ids[id_], "tally": one.to_json(), "timeline": records[id_]}
                    for id_, one in run.tallies.items()
                ]
                connection.execute(insert(outputs), results)
        return run

    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        with transaction(self.path, write=False) as connection:
            tallies: dict[int, dict[str, Tally]] = defaultdict(dict)
            query = select(outputs.c.run, recordings.c.name, outputs.c.tally).join(recordings)
            for run, name, value in connection.execute(query.order_by(outputs.c.run, outputs.c.recording)):
                tallies[run][name] = Tally.from_json(value)
            rows = connection.execute(select(runs, corpora.c.name).join(corpora).order_by(runs.c.id))
            return [_run(row, row.name, tallies[row.id]) for row in rows]

    def recordings(self, run: Run) -> list[Recording]:
        """The references that a run was scored against. They have no path."""
        from earmark.corpus.corpus import Recording

        own = recordings.c.corpus == run.corpus_digest, recordings.c.split == run.split
        with transaction(self.path, write=False) as connection:
            rows = connection.execute(select(recordings).where(*own).order_by(recordings.c.id)).all()
        return [
            Recording(
                row.name,
                Timeline(row.reference),
                row.region and list(map(tuple, row.region)),
                row.duration,
                row.audio_digest,
            )
            for row in rows
        ]

    def timelines(self, ids: Collection[int]) -> dict[int, dict[str, Timeline]]:
        """The output of these runs, by run id and recording."""
        found: dict[int, dict[str, Timeline]] = {id_: {} for id_ in ids}
        query = select(recordings.c.name, outputs.c.timeline).join(recordings).order_by(recordings.c.id)
        with transaction(self.path, write=False) as connection:
            for id_, own in found.items():
                own |= {
                    name: Timeline(records) for name, records in connection.execute(query.where(outputs.c.run == id_))
                }
        return found

    def remove(self, ids: Collection[int]) -> None:
        """Delete these runs, and any corpus that is left with none."""
        with transaction(self.path, write=True) as connection:
            for id_ in ids:
                connection.execute(delete(runs).where(runs.c.id == id_))
            connection.execute(delete(recordings).where(recordings.c.corpus.not_in(select(runs.c.corpus))))
            connection.execute(delete(corpora).where(corpora.c.digest.not_in(select(runs.c.corpus))))


def _add_corpus(connection: Connection, corpus: Corpus, split: str) -> dict[str, int]:
    """The ids of a split's recordings, which are stored with its first run."""
    connection.execute(upsert(corpora).values(digest=corpus.digest, name=corpus.name).on_conflict_do_nothing())
    query = select(recordings.c.name, recordings.c.id).filter_by(corpus=corpus.digest, split=split)
    if connection.execute(query.limit(1)).first() is None:
        rows = [
            {
                "name": one.id,
                "duration": one.duration,
                "audio_digest": one.digest,
                "region": one.region,
                "reference": list(one.reference),
            }
            for one in corpus.splits[split]
        ]
        connection.execute(insert(recordings).values(corpus=corpus.digest, split=split), rows)
    return {row.name: row.id for row in connection.execute(query)}


def _run(row: Any, corpus: str, tallies: Mapping[str, Tally]) -> Run:
    values = {name: getattr(row, name) for name in _PLAIN_COLUMNS}
    values |= {"changed": tuple(row.changed), "covers": tuple(row.covers)}
    scoring = Scoring(row.collar_s, row.layers and tuple(row.layers))
    return Run(corpus, row.corpus, scoring=scoring, tallies=tallies, id=row.id, **values)
