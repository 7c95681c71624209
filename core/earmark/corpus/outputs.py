"""Scoring output made elsewhere on a corpus, with the corpus's own map, regions, collar and layers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.corpus.corpus import Corpus, Recording
from earmark.decision import Decision
from earmark_scorer import Format, Frames, InputError, Labels, Score, Scoring
from earmark_scorer.formats.layout import Layout
from earmark_scorer.formats.score_tables import ScoreSource, find_scores, read_scores
from earmark_scorer.ids import match_ids, name_channels
from earmark_scorer.pairing import make_cases
from earmark_scorer.sources import LabelSource, gather_labels, suffixes_in


@dataclass(frozen=True)
class Submission:
    """Labels, scores or both, and how to read them. With scores alone, a class is on above 0.5."""

    labels: LabelSource | None
    scores: ScoreSource | None = None
    mapping: Mapping[str, str] | None = None
    layout: Layout | None = None


def score_submission(
    given: Submission, corpus: Corpus, recordings: Sequence[Recording], scoring: Scoring, formats: Mapping[str, Format]
) -> Score:
    aliases = {**corpus.spelling.aliases, **(given.mapping or {})}
    lone_id = recordings[0].id if len(recordings) == 1 else None
    source = given.scores if given.scores is not None else find_scores(given.labels)
    scores = None if source is None else read_scores(source, aliases, lone_id=lone_id)
    if given.labels is not None:
        labels = gather_labels(given.labels, formats, _choose_layout(given, corpus, formats)).with_mapping(aliases)
    elif scores:
        labels = _decide(scores)
    else:
        raise InputError("Give the system's labels, or its scores with --scores")
    if labels.is_anonymous and lone_id:
        labels = labels.with_ids(dict.fromkeys(labels.ids, lone_id))
    known = {one.id for split in corpus.splits.values() for one in split} | corpus.spelling.ids
    cases = make_cases(recordings, _follow_channels(labels, corpus, known), scoring, scores=scores, elsewhere=known)
    return Score(scoring, cases)


def _choose_layout(given: Submission, corpus: Corpus, formats: Mapping[str, Format]) -> Layout:
    if given.layout and given.layout != Layout():
        return replace(given.layout, trusts_headers=True)
    suffixes = suffixes_in(given.labels, formats)
    if suffixes <= corpus.spelling.suffixes:
        return corpus.spelling.layout.shared_by(suffixes, suffixes)
    return Layout()


def _decide(scores: Mapping[str, Frames]) -> Labels:
    return Labels({id_: Decision().apply(own, len(own) * own.hop_s) for id_, own in scores.items()})


def _follow_channels(labels: Labels, corpus: Corpus, known: set[str]) -> Labels:
    ours = {id_: corpus.spelling.channels.get(id_, (id_, "")) for id_ in known}
    theirs = {id_: labels.channels.get(id_, (id_, "")) for id_ in labels.ids}
    names = match_ids({name for name, _ in theirs.values()}, {name for name, _ in ours.values()})
    our_ids, their_ids = name_channels([ours, {id_: (names[name], own) for id_, (name, own) in theirs.items()}])
    back = {new: id_ for id_, new in our_ids.items()}
    return replace(labels.with_ids({id_: back.get(new, new) for id_, new in their_ids.items()}), channels={})
