"""Scoring against references that are a corpus or lie in one, so that `score` gives the board's figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.layout import CorpusFiles, SplitFiles, find_files
from earmark.corpus.load import read_corpus
from earmark.corpus.outputs import Submission, score_submission
from earmark.progress import Progress
from earmark_scorer import Format, Score
from earmark_scorer.formats.layout import Layout


def score_on_part(
    reference: Path,
    homes: Sequence[Path],
    given: Submission,
    split: str | None,
    uem: Path | None,
    tags: Path | None,
    collar_s: float | None,
    layers: str | Sequence[str] | None,
    formats: Mapping[str, Format],
    progress: Progress,
) -> Score | None:
    """None if the references are in none of these corpora."""
    reference = reference.absolute()
    for home in (home.absolute() for home in homes):
        files = find_files(home, formats, uem=uem, wanted=split or "test")
        if home == reference:
            names = [split or "test"]
            parts = {name: files.splits[name] for name in names if name in files.splits}
        else:
            parts = {name: _narrow(own, reference) for name, own in files.splits.items() if split in (None, name)}
            parts = {name: own for name, own in parts.items() if own.labels}
            names = ["test"] if "test" in parts else list(parts)[:1]
        if not names:
            continue
        [name] = names
        whole_count = len(files.splits[name].labels) if name in files.splits else 0
        files = _apply_options(replace(files, splits=files.splits | parts, tags=tags or files.tags), given)
        corpus = read_corpus(files, home, name, formats, progress, only=[name] if name in parts else None)
        corpus = replace(corpus, scoring=corpus.scoring.override(collar_s, layers))
        recordings = corpus.splits[name]
        if reference != home and len(parts[name].labels) < whole_count:
            recordings = tuple(one for one in recordings if one.label_file)
        return score_submission(replace(given, mapping=None), corpus, recordings, corpus.scoring, formats)
    return None


def _narrow(split: SplitFiles, reference: Path) -> SplitFiles:
    """The split's label files that are in `reference`, and their audio."""
    labels = [file for file in split.labels if file.is_relative_to(reference)]
    if len(labels) == len(split.labels):
        return split
    stems = {file.stem for file in labels}
    audio = [file for file in split.audio if file.stem in stems]
    return replace(split, labels=labels, audio=audio, recordings=None)


def _apply_options(files: CorpusFiles, given: Submission) -> CorpusFiles:
    """In `score`, the user's map holds for both sides, and a layout for whichever side needs it."""
    splits = files.splits
    if given.layout and given.layout != Layout():
        shared = replace(given.layout, trusts_headers=True, trusts_formats=True)
        splits = {name: replace(own, table=shared) if own.table == Layout() else own for name, own in splits.items()}
    return replace(files, splits=splits, aliases={**files.aliases, **(given.mapping or {})})
