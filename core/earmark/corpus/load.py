"""Reading a corpus and checking all of it, so that every problem is named at once, before any training."""

import os
import warnings
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from earmark.audio.decode import SUFFIXES
from earmark.cache.store import Store
from earmark.corpus.corpus import Corpus, Recording
from earmark.corpus.layout import SPLITS, Layout, SplitFiles, find_layout
from earmark.corpus.probe import Probe, probe
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.progress import Progress, no_progress
from earmark.toml_files import all_at_once
from earmark_scorer import LAYERS, EarmarkWarning, Format, InputError, Region, Timeline, read_labels, read_uem, without

_OVERHANG_S = 1.0


def load_corpus(
    path: str | os.PathLike[str],
    *,
    needs: str = "test",
    uem: str | os.PathLike[str] | None = None,
    catalog: Catalog | None = None,
    progress: Progress = no_progress,
) -> Corpus:
    """Read a corpus folder, its `corpus.toml`, or one file of references. The split `needs` must have recordings."""
    path, formats = Path(path), (catalog or load_plugins()).formats
    layout = find_layout(path, formats, None if uem is None else Path(uem))
    reader = _Reader(layout, formats, list(layout.problems))
    reader.probe_audio(progress)
    splits = {split: reader.recordings(layout.splits[split]) if split in layout.splits else () for split in SPLITS}
    reader.find_leaks()
    files = layout.splits.get(needs)
    if not splits[needs] and not (files and files.audio):
        reader.problems.append(f"{path}: no {needs} recording. Put audio and a label file of the same stem in {needs}/")
    if reader.problems:
        raise all_at_once(reader.problems, f"The corpus {path} has ")
    corpus = Corpus(layout.name, splits, layout.scoring)
    for doubt in [*reader.doubts, *_label_doubts(corpus)]:
        warnings.warn(doubt, EarmarkWarning, stacklevel=2)
    return corpus


def recording_id(name: str, ids: Collection[str]) -> str:
    """A table may name a recording by its audio file, `audio/a.wav`, where the corpus knows it as `a`."""
    stem = PureWindowsPath(name).stem
    return stem if name not in ids and stem in ids and PureWindowsPath(name).suffix.lower() in SUFFIXES else name


@dataclass(frozen=True)
class _Reference:
    timeline: Timeline
    unscored: Region
    file: Path


@dataclass
class _Reader:
    layout: Layout
    formats: Mapping[str, Format]
    problems: list[str]
    doubts: list[str] = field(default_factory=list)
    probes: dict[Path, Probe] = field(default_factory=dict)

    def probe_audio(self, progress: Progress) -> None:
        paths, store = [path for files in self.layout.splits.values() for path in files.audio], Store()
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done, (path, future) in enumerate([(path, pool.submit(probe, path, store)) for path in paths]):
                progress("Checking the audio", done, len(paths))
                try:
                    self.probes[path] = future.result()
                except InputError as error:
                    self.problems.append(str(error))
                except OSError as error:
                    self.problems.append(f"{path}: {error.strerror}")
        finally:
            pool.shutdown(cancel_futures=True)

    def find_leaks(self) -> None:
        first: dict[str, tuple[str, Path]] = {}
        for split, files in self.layout.splits.items():
            for path in files.audio:
                if path in self.probes and (sound := self.probes[path].sound):
                    other_split, other = first.setdefault(sound, (split, path))
                    if other_split != split:
                        self.problems.append(f"{path}: the same audio is in {split} and, as {other}, in {other_split}")

    def recordings(self, files: SplitFiles) -> tuple[Recording, ...]:
        audio: dict[str, Path] = {}
        for path in files.audio:
            if audio.setdefault(path.stem, path) != path:
                self.problems.append(f"{path}: has the same id as {audio[path.stem]}; rename one")
        references, uem = self._references(files, audio), self._uem(files)
        if not audio:
            listed = uem if len(self.layout.splits) == 1 else {}
            ids = sorted({*references, *listed})
            return tuple(_recording(id_, references.get(id_), uem.get(id_), None, None) for id_ in ids)
        known = {path.stem for other in self.layout.splits.values() for path in other.audio}
        for id_ in sorted(references.keys() - (audio.keys() if files.beside else known)):
            message = f"{references[id_].file}: the recording {id_!r} has no audio file"
            (self.problems if files.beside else self.doubts).append(message)
        recordings = []
        for id_, path in sorted(audio.items()):
            if id_ not in references and (files.beside or id_ not in uem):
                self.problems.append(f"{path}: has no labels. Add a label file of the same stem, such as {id_}.rttm")
            elif found := self.probes.get(path):
                recordings.append(_recording(id_, references.get(id_), uem.get(id_), found, path.absolute()))
                if uem and id_ not in uem:
                    self.doubts.append(f"{path}: is not in the UEM, so all of it counts")
                if (end := recordings[-1].reference.end) > found.duration + _OVERHANG_S:
                    self.doubts.append(f"{path}: lasts {found.duration:.1f} s, but its labels go on to {end:.1f} s")
        return tuple(recordings)

    def _references(self, files: SplitFiles, audio: Mapping[str, Path]) -> dict[str, _Reference]:
        references: dict[str, _Reference] = {}
        for file in files.labels:
            try:
                labels = read_labels(file, formats=self.formats, mapping=self.layout.mapping)
            except InputError as error:
                stray = files.beside and bool(audio) and file.stem not in audio
                (self.doubts if stray else self.problems).append(f"{error}{'; passed over' * stray}")
                if file.stem in audio:  # so that it is not also reported as missing
                    references.setdefault(file.stem, _Reference(Timeline(), (), file))
                continue
            found = {
                recording_id(id_, audio): _Reference(one, labels.unscored.get(id_, ()), file)
                for id_, one in labels.timelines.items()
            }
            if file.stem in audio and file.stem not in found and len(found) <= 1:
                self.doubts += [f"{file}: names the recording {id_!r}; read as {file.stem!r}" for id_ in found]
                found = {file.stem: next(iter(found.values()), _Reference(Timeline(), (), file))}
            for id_, reference in found.items():
                if references.setdefault(id_, reference).file != file:
                    other = references[id_].file.name
                    self.problems.append(f"{file}: {other} labels {id_!r} too; choose with `labels` in corpus.toml")
        return references

    def _uem(self, files: SplitFiles) -> dict[str, Region]:
        regions: dict[str, Region] = {}
        for file in files.uems:
            try:
                regions |= read_uem(file)
            except InputError as error:
                self.problems.append(str(error))
        return regions


def _recording(
    id_: str, reference: _Reference | None, region: Region | None, found: Probe | None, path: Path | None
) -> Recording:
    timeline, unscored = (reference.timeline, reference.unscored) if reference else (Timeline(), ())
    if region is None and (found or unscored):
        region = [(0.0, found.duration if found else timeline.end)]
    region = None if region is None else [(float(start), float(end)) for start, end in without(region, unscored)]
    return Recording(id_, timeline, region, *((found.duration, found.digest, path) if found else ()))


def _label_doubts(corpus: Corpus) -> list[str]:
    used = {name for split in corpus.splits.values() for recording in split for name in recording.reference.names}
    others = sorted(used - {*LAYERS, *(corpus.scoring.layers or ())})
    unused = [layer for layer in corpus.scoring.layers or LAYERS if layer not in used]
    doubts = []
    if others:
        doubts.append(f"{corpus.name}: the labels {others[:8]} are no layer; give them one under [map] in corpus.toml")
    if unused and any(one.path for one in corpus.splits["test"]):
        doubts.append(
            f"{corpus.name}: no reference has {', '.join(unused)}; if it was not labelled, set `layers` in corpus.toml"
        )
    return doubts
