"""Writing clips and their draft labels as a corpus."""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from earmark.audio.blocks import SAMPLE_RATE, Tracks
from earmark.audio.sources import FileSource
from earmark.corpus.corpus import SOURCE_TAG
from earmark.corpus.doubts import DRAFTS
from earmark.files import digest_of
from earmark.labelling.inputs import Item
from earmark.progress import Progress
from earmark.running.audio import Audio
from earmark_scorer import FORMATS, Format, Timeline
from earmark_scorer.files import file_stem
from earmark_scorer.formats.elan import write_elan
from earmark_scorer.formats.text import defuse_formula
from earmark_scorer.labels import extend
from earmark_scorer.timeline import clip, rename, shift
from earmark_scorer.vocabulary import PLAIN_NAMES, is_default


@dataclass(frozen=True)
class Clip:
    """`split` is `train` for one that was picked for its `doubt`, and `test` for one that was drawn at random."""

    item: Item
    start: float
    end: float
    doubt: float
    split: str = ""

    @property
    def name(self) -> str:
        return f"{file_stem(self.item.id).replace('%2F', '_')}_{int(self.start):05}"

    def locate_sound(self, out: Path) -> Path:
        return out / self.split / f"{self.name}.wav"

    def to_json(self) -> dict[str, Any]:
        times = {"start": self.start, "end": self.end}
        return {"clip": self.name, "split": self.split, "source": self.item.id, **times, "doubt": round(self.doubt, 4)}


def write_sounds(out: Path, clips: Sequence[Clip], tracks: Tracks, progress: Progress) -> dict[Item, str]:
    """Each recording is decoded once. Returns the digest of each."""
    by_item = defaultdict(list)
    for one in sorted(clips, key=lambda one: one.start):
        by_item[one.item].append(one)
    sources = {}
    for done, (item, own) in enumerate(by_item.items()):
        progress("Writing clips", done, len(by_item))
        source = FileSource(item.path, tracks)
        samples = Audio(source, keep=[(one.start, one.end) for one in own]).samples()
        lengths = [round(one.end * SAMPLE_RATE) - round(one.start * SAMPLE_RATE) for one in own]
        for one, sound in zip(own, np.split(samples, np.cumsum(lengths)[:-1]), strict=True):
            wav = one.locate_sound(out)
            wav.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(wav, sound.clip(-1, 1), SAMPLE_RATE, "PCM_16")
        sources[item] = source.compute_digest()
    return sources


def remove_repeats(out: Path, clips: Sequence[Clip]) -> list[Clip]:
    """An archive repeats itself. A clip to learn from goes if an earlier clip sounds the same: the sample is first."""
    kept, heard = [], set()
    for one in clips:
        sound = digest_of(one.locate_sound(out))
        if one.split == "train" and sound in heard:
            one.locate_sound(out).unlink()
        else:
            kept.append(one)
        heard.add(sound)
    return kept


def write_corpus(
    out: Path,
    clips: Sequence[Clip],
    sources: Mapping[Item, str],
    drafts: Mapping[Item, Timeline],
    writer: Format,
    layers: Sequence[str],
) -> None:
    digests = [digest_of(_write_draft(one.locate_sound(out), one, drafts[one.item], writer)) for one in clips]
    in_order = sorted(clips, key=lambda one: (one.item.id, one.start))
    rows = [one.to_json() | {SOURCE_TAG: sources[one.item]} for one in in_order]
    with (out / "clips.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(rows[0])
        table.writerows([defuse_formula(str(cell)) for cell in row.values()] for row in rows)
    settings = 'tags = "clips.csv"\n'
    if not is_default(layers) or len(layers) < len(PLAIN_NAMES):
        settings += f"layers = {json.dumps(list(layers))}\n"
    (out / "corpus.toml").write_text(settings, "utf-8")
    (out / DRAFTS).parent.mkdir()
    (out / DRAFTS).write_text(json.dumps(sorted(digests)), "utf-8")


def _write_draft(wav: Path, one: Clip, timeline: Timeline, writer: Format) -> Path:
    draft = shift(clip(timeline, [(one.start, one.end)]), -one.start)
    if writer is FORMATS["audacity"]:
        draft = rename(draft, PLAIN_NAMES)
    if getattr(writer, "states_length", False):
        draft = extend(draft, round(one.end - one.start, 6))
    file = wav.with_suffix(writer.suffixes[0])
    if writer is FORMATS["elan"]:
        write_elan(file, {one.name: draft}, wav)
    else:
        writer.write(file, {one.name: draft})
    return file
