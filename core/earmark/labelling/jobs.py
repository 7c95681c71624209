"""Labelling files: one here, or many in worker processes. A bad file is reported, and the others are finished."""

import functools
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, NamedTuple

from earmark.audio.blocks import Tracks
from earmark.cache.inputs import Inputs
from earmark.files import size_of
from earmark.labelling.inputs import Item
from earmark.labelling.labeller import Choice, Labelled, Labeller, open_file
from earmark.plugins.guard import muting, trim_traceback
from earmark.progress import Progress
from earmark_scorer import EarmarkError
from earmark_scorer.errors import warn

_BATCH_BYTES = 8_000_000


@dataclass(frozen=True)
class Order:
    """What is wanted of each file. With `records`, what the model used comes back too."""

    choice: Choice
    tracks: Tracks
    scores: bool
    timecode: bool
    records: bool


class Done(NamedTuple):
    labelled: Labelled
    start_s: float
    inputs: dict[str, Inputs]


Outcomes = Iterator[tuple[Item, Done | str]]


def label_items(
    items: Sequence[Item], order: Order, labeller: Labeller, jobs: int | None, progress: Progress
) -> Outcomes:
    """One file has no other to harm, so it is spared a worker, unless this process may hold a plugin's older code."""
    outside = order.choice.plugins or len(labeller.catalog.packages) > 1
    if len(items) == 1 and not (outside and order.records):
        return _label_here(items[0], order, labeller, progress)
    return _label_in_workers(items, order, jobs, progress)


def _label(item: Item, order: Order, labeller: Labeller) -> Done:
    start_s = 0.0
    if order.timecode:
        from earmark.audio.containers import read_timecode

        start_s = read_timecode(item.path)
    labelled = labeller.label(open_file(item.path, order.tracks, item.id), with_scores=order.scores)
    return Done(labelled, start_s, {digest: labeller.session.inputs[digest] for digest in labelled.bill.inputs})


def _label_here(item: Item, order: Order, labeller: Labeller, progress: Progress) -> Outcomes:
    progress(f"Labelling {item.path.name}", 0, 0)
    done: Done | str
    try:
        with muting():
            done = _label(item, order, labeller)
    except Exception as error:
        done = str(error) if isinstance(error, EarmarkError) else trim_traceback(error)
    yield item, done


def _label_in_workers(items: Sequence[Item], order: Order, jobs: int | None, progress: Progress) -> Outcomes:
    if not items:
        return
    from earmark.workers.pool import Task, local_pool, make_batches
    from earmark.workers.worker import Limits

    pickled, ended = pickle.dumps(order), SimpleQueue[tuple[list[Item], Any]]()
    with local_pool(jobs, Limits()) as pool:

        def submit(batch: list[Item]) -> None:
            future = pool.submit(Task(None, _label_batch, (pickled, batch)))
            future.add_done_callback(lambda future: ended.put((batch, future)))

        for batch in make_batches(items, lambda item: size_of(item.path), _BATCH_BYTES):
            submit(batch)
        count = 0
        while count < len(items):
            progress("Labelling", count, len(items))
            batch, future = ended.get()
            outcome = future.result()
            if outcome.error is not None and len(batch) > 1:
                for item in batch:
                    submit([item])
                continue
            for text in outcome.warnings:
                warn(text)
            for item, done in zip(batch, outcome.value or [outcome.error], strict=True):
                for text in done.labelled.bill.warnings if isinstance(done, Done) else ():
                    warn(text)
                yield item, done
            count += len(batch)


def _label_batch(job: tuple[bytes, list[Item]]) -> list[Done]:
    order, labeller = _prepare(job[0])
    return [_label(item, order, labeller) for item in job[1]]


@functools.cache
def _prepare(pickled: bytes) -> tuple[Order, Labeller]:
    order = pickle.loads(pickled)
    return order, Labeller(order.choice, records=order.records)
