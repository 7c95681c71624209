"""Reading a corpus and checking all of it, so that every problem is named at once, before any training."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from earmark.audio.finding import name_recordings
from earmark.cache.store import Store
from earmark.corpus.corpus import Corpus, Recording, Spelling
from earmark.corpus.doubts import doubt_drafts, doubt_labels, find_leaks
from earmark.corpus.layout import SPLITS, CorpusFiles, SplitFiles, find_files
from earmark.corpus.probe import Probe, probe_files
from earmark.corpus.references import References, read_references
from earmark.files import AnyPath
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.progress import Progress, no_progress
from earmark.toml_files import all_at_once
from earmark_scorer import Format, InputError, Region, normalised
from earmark_scorer.errors import quote, some, warn
from earmark_scorer.formats.layout import Layout
from earmark_scorer.formats.tags import match_tags, read_ids, read_tags
from earmark_scorer.ids import Channel, match_ids
from earmark_scorer.pairing import make_truth
from earmark_scorer.timeline import clip

_OVERHANG_S = 1.0


def load_corpus(
    path: AnyPath,
    *,
    needs: str | None = "test",
    uem: AnyPath | None = None,
    catalog: Catalog | None = None,
    progress: Progress = no_progress,
) -> Corpus:
    """Read a corpus folder, its `corpus.toml`, or one file of references.

    The split `needs` must have recordings, or with None, some split must.

    >>> corpus = load_corpus("toy")
    >>> [recording.id for recording in corpus.splits["test"]], corpus.scoring.collar_s
    (['test12', 'test13'], 1.0)
    """
    formats = (catalog or load_plugins()).formats
    files = find_files(Path(path), formats, uem=None if uem is None else Path(uem), wanted=needs or "test")
    return read_corpus(files, Path(path), needs, formats, progress)


def read_corpus(
    files: CorpusFiles,
    path: Path,
    needs: str | None,
    formats: Mapping[str, Format],
    progress: Progress,
    only: Collection[str] | None = None,
) -> Corpus:
    """With `only`, the other splits are left unread."""
    reader = _Reader(files, formats, progress, list(files.problems))
    splits: dict[str, tuple[Recording, ...]] = dict.fromkeys(SPLITS, ())
    splits |= {name: reader.read_split(files.splits[name]) for name in only or files.splits}
    problems = [*reader.problems, *find_leaks(splits)]
    if not problems and not (splits.get(needs) if needs else any(splits.values())):
        split = needs or "test"
        others = ", ".join(name for name, recordings in splits.items() if recordings)
        advice = f", or choose among its splits: {others}" if others else ""
        problems.append(
            f"{path}: no {split} recording. Put audio and a label file of the same stem in {split}/{advice}"
        )
    if problems:
        raise all_at_once(problems, f"The corpus {path} has ")
    if files.tags:
        splits = _add_tags(splits, files.tags)
    described = files.splits.get(needs or "test") or SplitFiles([], [], [], table=Layout())
    suffixes = frozenset(file.suffix.lower() for file in described.labels)
    corpus = Corpus(
        files.name,
        splits,
        files.scoring,
        Spelling(files.aliases, described.table, suffixes, reader.channels, frozenset(reader.labelled)),
    )
    for doubt in dict.fromkeys([*reader.doubts, *doubt_labels(corpus), *doubt_drafts(corpus, path)]):
        warn(doubt)
    return corpus


def _add_tags(splits: Mapping[str, tuple[Recording, ...]], table: Path) -> dict[str, tuple[Recording, ...]]:
    ids = dict.fromkeys(one.id for recordings in splits.values() for one in recordings)
    tags = match_tags(read_tags(table), ids, table)
    return {name: tuple(replace(one, tags=tags.get(one.id, {})) for one in own) for name, own in splits.items()}


@dataclass
class _Reader:
    files: CorpusFiles
    formats: Mapping[str, Format]
    progress: Progress
    problems: list[str]
    doubts: list[str] = field(default_factory=list)
    channels: dict[str, Channel] = field(default_factory=dict)
    labelled: set[str] = field(default_factory=set)

    def read_split(self, split: SplitFiles) -> tuple[Recording, ...]:
        audio = self._name_audio(split.audio)
        found = read_references(split, audio, self.formats)
        found.labels = found.labels.with_mapping(self.files.aliases)
        self.problems += found.problems
        self.doubts += found.doubts
        self.channels |= found.labels.channels
        self.labelled.update(found.labels.ids)
        ids = self._choose_ids(split, audio, found)
        regions = self._find_regions(split, ids, found)
        if regions is not None:
            ids = [id_ for id_ in ids if id_ in regions]
        if not audio:
            return tuple(self._make_recording(id_, found, (regions or {}).get(id_), None) for id_ in ids)
        self._check_pairs(split, ids, audio, found)
        probes = probe_files([audio[id_] for id_ in ids if id_ in audio], split.tracks, Store(), self.progress)
        self.problems += [outcome for outcome in probes.values() if isinstance(outcome, str)]
        recordings = []
        for id_ in ids:
            if id_ in audio and isinstance(probe := probes[audio[id_]], Probe):
                one = self._make_recording(id_, found, (regions or {}).get(id_), probe.duration)
                facts: dict[str, Any] = {"duration": probe.duration, "digest": probe.digest, "sound": probe.sound}
                recordings.append(replace(one, path=audio[id_].absolute(), tracks=split.tracks, **facts))
                self._check_audio(recordings[-1], audio[id_], probe)
        return tuple(recordings)

    def _name_audio(self, paths: Sequence[Path]) -> dict[str, Path]:
        first: dict[Path, Path] = {}
        for path in paths:
            if first.setdefault(path.with_suffix(""), path) != path:
                self.problems.append(f"{path}: has the same id as {first[path.with_suffix('')]}; rename one")
        files = list(first.values())
        root = os.path.commonpath([file.absolute().parent for file in files] or [Path()])
        return dict(zip(name_recordings([file.absolute().relative_to(root) for file in files]), files, strict=True))

    def _choose_ids(self, split: SplitFiles, audio: Mapping[str, Path], found: References) -> list[str]:
        """A recording that only the UEM has is one with no event, where it is clear which split it is in."""
        only_in_uem = found.uem.ids if found.uem else []
        if split.recordings is None:
            return sorted(audio or {*found.labels.ids, *(only_in_uem if len(self.files.splits) == 1 else ())})
        known = {*audio, *found.labels.ids, *only_in_uem}
        if isinstance(split.recordings, Path):
            try:
                return sorted(set(read_ids(split.recordings, known)))
            except InputError as error:
                self.problems.append(str(error))
                return []
        ids = set(match_ids(split.recordings, known).values())
        if unknown := sorted(ids - known):
            self.problems.append(f"{self.files.name}: `recordings` lists {some(unknown)}, which it does not have")
        return sorted(ids & known)

    def _find_regions(self, split: SplitFiles, ids: Sequence[str], found: References) -> Mapping[str, Region] | None:
        """None where no UEM is about this split."""
        if found.uem is None:
            return None
        regions, source = found.uem.regions, found.uem.source
        if len(self.files.splits) == 1 and not regions.keys() & set(ids if split.audio else found.labels.ids):
            self.problems.append(
                f"{source}: no recording id in common: the UEM has {some(regions) or 'none'}, "
                f"and the reference {some(found.labels.ids)}"
            )
        unlisted = [id_ for id_ in ids if id_ not in regions]
        if len(unlisted) == len(ids):
            self.doubts.append(f"{source}: lists none of {some(ids, 2)}, so all of their time counts")
            return None
        if unlisted:
            self.doubts.append(f"{source} does not list {some(unlisted)}; left out")
        return regions

    def _check_pairs(
        self, split: SplitFiles, ids: Collection[str], audio: Mapping[str, Path], found: References
    ) -> None:
        elsewhere = {path.stem for other in self.files.splits.values() for path in other.audio}
        wanted = set(ids)
        for id_, file in found.files.items():
            if id_ not in audio and (split.beside or id_ in wanted or id_ not in elsewhere):
                name = found.labels.channels.get(id_, (id_, ""))[0]
                if name != id_:
                    self.problems.append(f"{file}: labels several channels of {quote(name)}; give each a file")
                elif id_ in wanted or (split.beside and split.recordings is None):
                    self.problems.append(f"{file}: the recording {quote(id_)} has no audio file")
                else:
                    self.doubts.append(f"{file}: the recording {quote(id_)} has no audio file")
        for id_ in ids:
            in_uem = not split.beside and found.uem is not None and id_ in found.uem.regions
            if id_ in audio and id_ not in found.files and not in_uem:
                stem = audio[id_].stem
                self.problems.append(
                    f"{audio[id_]}: has no labels. Add a label file of the same stem, such as {stem}.rttm"
                )

    def _make_recording(self, id_: str, found: References, region: Region | None, duration: float | None) -> Recording:
        if region is None and self.files.only_labelled:
            region = [(0.0, found.labels.whole_timeline(id_).end)]
        elif region is None and duration is not None:
            region = [(0.0, duration)]
        truth = make_truth(id_, found.labels, region)
        return Recording(id_, truth.reference, truth.region, label_file=found.files.get(id_))

    def _check_audio(self, recording: Recording, path: Path, probe: Probe) -> None:
        end_s = recording.reference.end
        if end_s > probe.duration + _OVERHANG_S:
            labelled = normalised(recording.reference, layers=self.files.scoring.layers)
            inside_audio = recording.span[1] <= probe.duration + _OVERHANG_S and recording.span != (0, probe.duration)
            end_s = clip(labelled, recording.region or ()).end if inside_audio else labelled.end
        if end_s > probe.duration + _OVERHANG_S:
            self.problems.append(
                f"{path}: lasts {probe.duration:.1f} s, but its labels go on to {end_s:.1f} s. "
                "Replace the file, or cut the labels"
            )
        self.doubts += list(_describe(path, probe))


def _describe(path: Path, probe: Probe) -> Iterator[str]:
    if probe.problems:
        yield f"{path}: {probe.problems}"
    if probe.chosen and "channel" not in probe.chosen:
        yield f"{path.parent}: heard {probe.chosen}; `stream` in corpus.toml chooses otherwise"
