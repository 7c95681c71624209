"""Reading a split's label files and UEMs, and finding the recording that each is about."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from earmark.corpus.layout import SplitFiles
from earmark_scorer import Format, InputError, Labels, Timeline
from earmark_scorer.errors import quote
from earmark_scorer.files import format_for, name_files, read_file
from earmark_scorer.formats.nist import read_uems
from earmark_scorer.ids import drop_folders, match_ids
from earmark_scorer.labels import Uem
from earmark_scorer.pairing import align_channels


@dataclass
class References:
    """A split's labels by recording id, with the file of each, and what is wrong or doubtful about them."""

    labels: Labels = field(default_factory=lambda: Labels({}))
    files: dict[str, Path] = field(default_factory=dict)
    uem: Uem | None = None
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def rename(self, ids: Mapping[str, str]) -> None:
        self.labels = self.labels.with_ids(ids)
        self.files = {ids.get(id_, id_): file for id_, file in self.files.items()}


def read_references(split: SplitFiles, audio: Mapping[str, Path], formats: Mapping[str, Format]) -> References:
    found = References()
    beside = {path.with_suffix(""): id_ for id_, path in audio.items()}
    companions = Counter(file.with_suffix("") for file in split.labels)
    root = Path(os.path.commonpath([file.absolute().parent for file in split.labels] or [Path()]))
    named = name_files([file.absolute() for file in split.labels], root)
    for file in split.labels:
        name = named[file.absolute()]
        owner = beside.get(file.with_suffix(""), name if name in audio else None)
        may_be_metadata = file.suffix.lower() == ".json" and companions[file.with_suffix("")] > 1
        try:
            labels = read_file(file, format_for(file, formats), split.table, owner or name)
        except InputError as error:
            if split.beside and audio and owner is None:
                found.doubts.append(f"{error}; passed over")
            elif not may_be_metadata:
                found.problems.append(str(error))
                _add(found, Labels({owner: Timeline()} if owner else {}), file)  # So that it is not missing as well.
            continue
        if not (may_be_metadata and not any(map(len, labels.timelines.values()))):
            _add(found, _claim(labels, owner, file, found), file)
    found.rename(match_ids(found.labels.ids, audio) if audio else drop_folders(found.labels.ids))
    _read_regions(found, split, audio)
    return found


def _claim(labels: Labels, owner: str | None, file: Path, found: References) -> Labels:
    """A file of one recording, with the name of an audio file, is about that audio whatever id it holds."""
    if owner is None or len(labels.ids) > 1 or labels.ids == [owner]:
        return labels
    if not labels.ids:
        return Labels({owner: Timeline()})
    [id_] = labels.ids
    if match_ids([id_], {owner})[id_] != owner:
        found.doubts.append(f"{file}: names the recording {quote(id_)}; read as {quote(owner)}")
    return labels.with_ids({id_: owner})


def _add(found: References, labels: Labels, file: Path) -> None:
    for id_ in labels.ids:
        if found.files.setdefault(id_, file) != file:
            other = found.files[id_].name
            found.problems.append(f"{file}: {other} labels {quote(id_)} too; choose with `labels` in corpus.toml")
    found.labels.include(labels)


def _read_regions(found: References, split: SplitFiles, audio: Mapping[str, Path]) -> None:
    channels = found.labels.channels
    names = Counter(name for name, _ in channels.values())
    channels.update({id_: (id_, channel) for id_, (name, channel) in channels.items() if names[name] == 1})
    if not split.uems:
        return
    try:
        uem = read_uems(split.uems)
    except InputError as error:
        found.problems.append(str(error))
        return
    uem = uem.named_like({*audio, *(channels.get(id_, (id_, ""))[0] for id_ in found.labels.ids)})
    reference_ids, uem_ids = align_channels(found.labels, uem)
    found.rename(reference_ids)
    found.uem = uem.with_ids(uem_ids)
