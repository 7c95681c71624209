"""Scoring labels against references, wherever either comes from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .files import AnyPath, Formats
from .formats import FORMATS
from .formats.layout import Layout
from .formats.nist import read_uems
from .formats.score_tables import ScoreSource, read_scores
from .formats.tags import match_tags, read_tags
from .ids import match_ids
from .labels import Labels, Uem
from .pairing import align_channels, make_cases, make_truths
from .regions import Region
from .scores import Score
from .sources import LabelSource, gather_labels, suffixes_in
from .tallies import Scoring
from .timeline import Timeline


def score(
    reference: LabelSource,
    system: LabelSource,
    *,
    uem: AnyPath | Mapping[str, Region] | None = None,
    collar_s: float = 1.0,
    layers: str | Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    scores: ScoreSource | None = None,
    tags: AnyPath | None = None,
    formats: Formats = FORMATS,
) -> Score:
    """Score a system's labels against references.

    Each side is a label file, a folder of them, a timeline, a DataFrame, a pyannote annotation, or a dict of those
    last three by recording id. `columns` and `label` describe a table whose layout cannot be known.

    >>> score(Timeline([(0, 10, "speech")]), Timeline([(0, 8, "sp")]), collar_s=0).value("miss")
    20.0
    """
    scoring = Scoring(collar_s, layers)
    layout = Layout.of(columns, label).shared_by(suffixes_in(reference, formats), suffixes_in(system, formats))
    truth, guess = (gather_labels(side, formats, layout).with_mapping(mapping) for side in (reference, system))
    regions = None if uem is None else _gather_regions(uem)
    truth, guess, regions = _share_ids(truth, guess, regions)
    truths = make_truths(truth, regions)
    if tags is not None:
        found = match_tags(read_tags(Path(tags)), [one.id for one in truths], tags)
        truths = [replace(one, tags=found.get(one.id, {})) for one in truths]
    frames = (
        None if scores is None else read_scores(scores, mapping, lone_id=truths[0].id if len(truths) == 1 else None)
    )
    return Score(scoring, make_cases(truths, guess, scoring, scores=frames, elsewhere=truth.ids))


def _gather_regions(uem: AnyPath | Mapping[str, Region]) -> Uem:
    if isinstance(uem, str | os.PathLike):
        return read_uems([Path(uem)])
    return Uem(dict(uem), source="The UEM")


def _share_ids(truth: Labels, guess: Labels, uem: Uem | None) -> tuple[Labels, Labels, Uem | None]:
    """Two sides that carry no id are one recording. An empty reference is about whatever the output is about."""
    if not truth.named and (not guess.named or truth.is_anonymous):
        others = guess.ids if guess.named else truth.ids
        ids = uem.ids if uem and len(uem.ids) == 1 and not guess.named else others
        if len(ids) == 1:
            truth = replace(truth.with_ids(dict.fromkeys(truth.ids, *ids)), named=True)
            guess = replace(guess.with_ids(dict.fromkeys(guess.ids, *ids)), named=True)
    elif guess.is_anonymous and len(truth.ids) == 1:
        guess = guess.with_ids(dict.fromkeys(guess.ids, *truth.ids))
    if truth.is_blank:
        truth = Labels(dict.fromkeys(guess.ids, Timeline()))
    if uem is None:
        truth_ids, guess_ids = align_channels(truth, guess)
        return truth.with_ids(truth_ids), guess.with_ids(guess_ids), None
    uem = uem.named_like({truth.channels.get(id_, (id_, ""))[0] for id_ in truth.ids})
    truth_ids, guess_ids, uem_ids = align_channels(truth, guess, uem)
    uem = uem.with_ids(uem_ids)
    truth = truth.with_ids(truth_ids)
    return truth, guess.with_ids(guess_ids), uem.with_ids(match_ids(uem.ids, set(truth.ids)))
