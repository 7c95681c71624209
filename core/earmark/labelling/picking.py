"""Picking clips for a person to correct: the least certain ones to learn from, and a random sample to measure on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from earmark.audio.blocks import Tracks
from earmark.files import AnyPath
from earmark.labelling.clips import Clip, remove_repeats, write_corpus, write_sounds
from earmark.labelling.inputs import Item, find_media
from earmark.labelling.jobs import Order, label_items
from earmark.labelling.labeller import Choice, Labelled, Labeller
from earmark.progress import Progress, no_progress
from earmark_scorer import InputError, Timeline
from earmark_scorer.errors import warn

_HARD_SHARE, _MOST_HARD_MINUTES = 0.2, 30.0
_RANDOM_SHARE, _MOST_RANDOM_MINUTES = 0.1, 15.0
_CLIP_S = (2.0, 600.0)


def pick_clips(
    *paths: AnyPath,
    out: AnyPath,
    minutes: float | None = None,
    random_minutes: float | None = None,
    clip_s: float = 10.0,
    format: str = "audacity",
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
    stream: int | str | None = None,
    channel: int | str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[Clip]:
    """Write clips with draft labels into the new corpus `out`.

    `train/` gets the least certain `minutes`: by default a fifth of the audio, and at most 30. `test/` gets
    `random_minutes` at random: by default a tenth, and at most 15.

    >>> [clip.split for clip in pick_clips("toy/test", out="clips", minutes=0.3, random_minutes=0.1)]
    ['test', 'train', 'train']
    """
    out = Path(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out}: is already there and not empty, and may hold corrections; choose a new folder")
    if not _CLIP_S[0] <= clip_s <= _CLIP_S[1] or min(minutes or 0, random_minutes or 0, seed) < 0:
        raise InputError(f"A clip lasts from {_CLIP_S[0]:g} to {_CLIP_S[1]:g} s, and no amount or seed is below 0")
    order = Order(Choice(system, model, settings, tuple(plugins)), Tracks.parse(stream, channel), True, False, False)
    labeller = Labeller(order.choice)
    labeller.require_scores()
    writer = labeller.catalog.writer(format)
    if not getattr(writer, "readable", True):
        raise InputError(f"The format {format} cannot be read back; choose audacity, textgrid or elan")
    items = find_media(list(map(Path, paths)), include=include, exclude=exclude).items
    clips: list[Clip] = []
    drafts: dict[Item, Timeline] = {}
    for item, done in label_items(items, order, labeller, jobs, progress):
        if isinstance(done, str):
            warn(f"{done}; left out")
        else:
            clips += _cut_into_clips(item, done.labelled, clip_s)
            drafts[item] = done.labelled.timeline
    if not clips:
        raise InputError(f"{', '.join(map(str, paths))}: there is no audio to pick from")
    chosen = _choose(sorted(clips, key=lambda one: (one.item.id, one.start)), minutes, random_minutes, seed)
    if not chosen:
        raise InputError("No clip was asked for")
    sources = write_sounds(out, chosen, order.tracks, progress)
    chosen = remove_repeats(out, chosen)
    write_corpus(out, chosen, sources, drafts, writer, labeller.layers)
    return chosen


def _cut_into_clips(item: Item, labelled: Labelled, clip_s: float) -> list[Clip]:
    """Clips that cover the recording. The last takes in a remainder of under half a clip."""
    scores = labelled.scores
    if scores is None or not len(scores):
        return []
    thresholds = np.array([own.threshold for own in labelled.decision.for_each(scores.names)])
    values = np.nan_to_num(scores.values).clip(-1e9, 1e9)
    are_probabilities = values.min() >= 0 and values.max() <= 1
    reach = (
        np.where(values > thresholds, 1 - thresholds, thresholds) if are_probabilities else values.std(axis=0) + 1e-9
    )
    closeness = (1 - abs(values - thresholds) / reach).clip(0, 1)
    doubt = np.sqrt(closeness).sum(axis=1)
    starts = np.arange(max(1, round(labelled.duration / clip_s))) * clip_s
    owners = np.searchsorted(starts, scores.times, "right") - 1
    means = np.bincount(owners, doubt, len(starts)) / np.maximum(np.bincount(owners, minlength=len(starts)), 1)
    ends = [*starts[1:].tolist(), round(labelled.duration, 3)]
    return [Clip(item, *facts) for facts in zip(starts.tolist(), ends, means.tolist(), strict=True)]


def _choose(clips: Sequence[Clip], minutes: float | None, random_minutes: float | None, seed: int) -> list[Clip]:
    """The random sample is drawn first, from all the clips, since only that gives a fair estimate of the error."""
    total_minutes = sum(one.end - one.start for one in clips) / 60
    if minutes is None:
        minutes = min(_HARD_SHARE * total_minutes, _MOST_HARD_MINUTES)
    if random_minutes is None:
        random_minutes = min(_RANDOM_SHARE * total_minutes, _MOST_RANDOM_MINUTES)
    rng = np.random.default_rng(seed)
    shuffled = [clips[place] for place in rng.permutation(len(clips))]
    by_doubt = sorted(shuffled, key=lambda one: -one.doubt)
    drawn = _draw_evenly(len(by_doubt), len(_take(shuffled, random_minutes)), rng)
    sample = [by_doubt[place] for place in sorted(drawn)]
    hardest = _take([one for place, one in enumerate(by_doubt) if place not in drawn], minutes)
    return [*(replace(one, split="test") for one in sample), *(replace(one, split="train") for one in hardest)]


def _draw_evenly(total: int, count: int, rng: np.random.Generator) -> set[int]:
    """Evenly spaced places from a random start. Each is equally likely, and no stretch of them is missed by chance.

    Errors gather in a few clips, and a plain draw that misses those gives an interval that is too low and too narrow.
    """
    start = rng.random()
    return {int((start + number) * total / count) for number in range(count)}


def _take(clips: Sequence[Clip], minutes: float) -> list[Clip]:
    before = np.cumsum([0, *(one.end - one.start for one in clips)])[:-1]
    return list(clips[: int(np.searchsorted(before, 60 * minutes - 1e-6))])
