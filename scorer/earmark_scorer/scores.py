"""Scoring label files, and the figures that a score is reported in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .errors import InputError, some
from .files import AnyPath, Formats, read_labels
from .formats import FORMATS, Labels
from .formats.nist import read_uem
from .metrics import METRICS, Metric
from .pairing import is_blank, outputs_for, warn, warn_of_lone_labels, warn_of_missing
from .regions import Region, without
from .summary import breakdown, summary
from .sweep import tally
from .tallies import Scoring, Tally
from .timeline import Timeline


@dataclass(frozen=True)
class Score:
    """The tally of each recording."""

    scoring: Scoring
    tallies: Mapping[str, Tally]

    @cached_property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())

    def to_json(self, metrics: Mapping[str, Metric] = METRICS) -> dict[str, Any]:
        """The pooled figures, then those of each layer, class, pair of label sets and recording."""
        return {
            **summary(self.total, metrics),
            "collar_s": self.scoring.collar_s,
            "scored_layers": self.scoring.layers,
            **breakdown(self.total),
            "recordings": {id_: summary(one, metrics) for id_, one in self.tallies.items()},
        }


def score(
    reference: AnyPath,
    system: AnyPath,
    *,
    uem: AnyPath | None = None,
    collar_s: float = 1.0,
    layers: Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    formats: Formats = FORMATS,
) -> Score:
    """Score a label file or a folder of them against another. They may be in different formats."""
    scoring = Scoring(collar_s, None if layers is None else tuple(layers))
    truth, guess = (read_labels(path, formats=formats, mapping=mapping) for path in (reference, system))
    regions = {} if uem is None else read_uem(uem)
    truth, guess = _with_shared_ids(truth, guess, regions)
    if uem is not None and not regions.keys() & truth.timelines.keys():
        raise InputError(
            f"{uem}: no recording id in common: the UEM has {some(regions) or 'none'}, "
            f"and the reference {some(truth.timelines)}"
        )
    if unlisted := [id_ for id_ in truth.timelines if regions and id_ not in regions]:
        warn(f"{uem} does not list {some(unlisted)}; scored from 0 to the last end")
    references = {id_: truth.timelines.get(id_, Timeline()) for id_ in sorted({*truth.timelines, *regions})}
    outputs = outputs_for(references, guess)
    warn_of_missing(references, guess)
    warn_of_lone_labels(references.values(), outputs.values())
    used = {name for side in (references, outputs) for timeline in side.values() for name in timeline.names}
    if unused := [layer for layer in scoring.layers or () if layer not in used]:
        warn(f"Neither side has the layer {some(unused)}")

    def region(id_: str) -> Region | None:
        if id_ not in truth.unscored:
            return regions.get(id_)
        return without(regions.get(id_, [(0.0, max(references[id_].end, outputs[id_].end))]), truth.unscored[id_])

    return Score(
        scoring, {id_: tally(one, outputs[id_], scoring, region=region(id_)) for id_, one in references.items()}
    )


def _with_shared_ids(truth: Labels, guess: Labels, regions: Mapping[str, Region]) -> tuple[Labels, Labels]:
    """Two files that carry no id are one recording. An empty reference is about whatever the output is about."""
    if not truth.named and not guess.named:
        [id_] = regions if len(regions) == 1 else truth.timelines
        return Labels({id_: next(iter(truth.timelines.values()))}), Labels({id_: next(iter(guess.timelines.values()))})
    if is_blank(truth):
        return Labels(dict.fromkeys(guess.timelines, Timeline())), guess
    return truth, guess
