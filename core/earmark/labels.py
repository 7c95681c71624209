"""Scoring and converting labels, in every format that a plugin offers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import earmark_scorer
from earmark.files import AnyPath
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.progress import Progress, no_progress
from earmark_scorer import Region, Score
from earmark_scorer.cases import Where
from earmark_scorer.formats.layout import Layout
from earmark_scorer.formats.score_tables import ScoreSource, find_scores
from earmark_scorer.ids import names_media
from earmark_scorer.sources import LabelSource, is_path

_SPLITS = ("train", "dev", "test")


def score(
    reference: LabelSource,
    system: LabelSource,
    *,
    uem: AnyPath | Mapping[str, Region] | None = None,
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    scores: ScoreSource | None = None,
    split: str | None = None,
    tags: AnyPath | None = None,
    where: Where | None = None,
    catalog: Catalog | None = None,
    progress: Progress = no_progress,
) -> Score:
    """Score a system's labels against references. Where those are a corpus, or a part of one, its rules apply.

    Each side is a label file, a folder of them, a timeline, a DataFrame, a pyannote annotation, or a dict of those
    last three by recording id. The collar is the corpus's, or 1 s.

    >>> from earmark import Timeline
    >>> score(Timeline([(0, 10, "speech")]), Timeline([(0, 8, "sp")]), collar_s=0).to_json()["ser"]
    20.0
    """
    formats = (catalog or load_plugins()).formats
    found = None
    if is_path(reference) and not isinstance(uem, Mapping) and (homes := _list_homes(Path(reference))):
        from earmark.corpus.outputs import Submission
        from earmark.corpus.parts import score_on_part

        given = Submission(system, scores, mapping, Layout.of(columns, label))
        regions, table = (None if path is None else Path(path) for path in (uem, tags))
        found = score_on_part(Path(reference), homes, given, split, regions, table, collar_s, layers, formats, progress)
    if found is None:
        found = earmark_scorer.score(
            reference,
            system,
            uem=uem,
            collar_s=1.0 if collar_s is None else collar_s,
            layers=layers,
            mapping=mapping,
            columns=columns,
            label=label,
            scores=find_scores(system) if scores is None else scores,
            tags=tags,
            formats=formats,
        )
    return found.where(where) if where else found


def _list_homes(reference: Path) -> list[Path]:
    """The corpora that these references may belong to, the likeliest first. It reads no file, so it costs nothing."""
    if reference.suffix.lower() == ".toml":
        return [reference]
    nearest = reference.absolute() if reference.is_dir() else reference.absolute().parent
    if not reference.exists():
        return []
    folders = [nearest, *nearest.parents[:2]]
    homes = [folder for folder in folders if any(path.name.lower() == "corpus.toml" for path in folder.glob("[cC]*"))]
    homes += [folder.parent for folder in folders[:2] if folder.name.lower() in _SPLITS]
    if reference.is_dir() and any(path.name.lower() == "test" or names_media(path.name) for path in nearest.iterdir()):
        homes.append(nearest)
    return list(dict.fromkeys(homes))


def convert(
    source: AnyPath,
    target: AnyPath,
    *,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    overwrite: bool = False,
    catalog: Catalog | None = None,
) -> list[Path]:
    """Write a label file or folder in another format, and return the files written.

    >>> [file.name for file in convert("toy/test", "cues", format="webvtt")]
    ['test12.vtt', 'test13.vtt']
    """
    formats = (catalog or load_plugins()).formats
    return earmark_scorer.convert(
        source,
        target,
        format=format,
        mapping=mapping,
        columns=columns,
        label=label,
        overwrite=overwrite,
        formats=formats,
    )
