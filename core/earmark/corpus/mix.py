"""Mixing a corpus of broadcast-like programmes, with exact references, from single-class audio."""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile

from earmark.audio.blocks import SAMPLE_RATE, Samples
from earmark.corpus.render import Groups, load_levelled, render
from earmark.corpus.scenes import Scene, reference_of, write_scripts
from earmark.corpus.sources import KINDS, Source, read_sources
from earmark.progress import Progress, no_progress
from earmark_scorer import InputError, write_labels

_MOST_MINUTES = 1440
_MOST_HOURS = 2000
_HELD_SOURCES = 128
_SCRATCH = ".mixing-"
_GROUP_SHARES = {"test": 0.25, "dev": 0.15}


@dataclass(frozen=True)
class Mix:
    """Programmes in each split, their length, and how far music and noise lie under what is in front.

    >>> Mix(train=2, test=1, minutes=0.5).counts
    {'test': 1, 'train': 2}
    """

    train: int = 14
    dev: int = 0
    test: int = 6
    minutes: float = 10.0
    music_under_db: tuple[float, float] = (6.0, 20.0)
    noise_under_db: tuple[float, float] = (3.0, 20.0)
    test_groups: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.train, self.dev, self.seed) < 0 or self.test < 1:
            raise InputError("A mix needs at least one test programme, and no count or seed below 0")
        if not 0.1 <= self.minutes <= _MOST_MINUTES:
            raise InputError(f"A programme lasts from 0.1 to {_MOST_MINUTES} minutes, not {self.minutes:g}")
        if (self.train + self.dev + self.test) * self.minutes / 60 > _MOST_HOURS:
            raise InputError(f"A mix may last at most {_MOST_HOURS} hours")
        for low, high in (self.music_under_db, self.noise_under_db):
            if not -20 <= low <= high <= 60:
                raise InputError(f"A level range rises, within -20 to 60 dB; {low:g} to {high:g} does not")

    @property
    def counts(self) -> dict[str, int]:
        return {split: count for split in ("test", "dev", "train") if (count := getattr(self, split))}


def mix_corpus(
    sources: str | os.PathLike[str],
    out: str | os.PathLike[str],
    mix: Mix | None = None,
    *,
    progress: Progress = no_progress,
) -> Path:
    """Write a new corpus into `out`, whole or not at all. `mix.json` there records the settings and the groups.

    >>> from earmark.demo.prepare import AUDIO
    >>> sorted(path.name for path in mix_corpus(AUDIO, "mixed", Mix(train=0, test=1, minutes=0.1)).glob("test/*"))
    ['test01.rttm', 'test01.wav']
    """
    mix, out = mix or Mix(), Path(out)
    if out.is_dir():
        _clear_interrupted(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out}: is already there and not empty; choose a new folder")
    files = read_sources(sources)
    split_of = _split_groups(files, mix, Path(sources))
    load = lru_cache(_HELD_SOURCES)(load_levelled)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=out) as scratch:
        pool, futures = ThreadPoolExecutor(os.cpu_count()), []
        try:
            for split, count in mix.counts.items():
                Path(scratch, split).mkdir()
                groups = _by_layer([source for source in files if split_of[source.group] == split])
                rng = np.random.default_rng([mix.seed, *split.encode()])
                under_db = {"mu": mix.music_under_db, "no": mix.noise_under_db}
                for number, scenes in enumerate(write_scripts(count, mix.minutes * 60, under_db, rng), 1):
                    path = Path(scratch, split, f"{split}{number:02}.wav")
                    futures.append(pool.submit(_write, path, scenes, groups, load, rng.spawn(1)[0]))
            for done, future in enumerate(futures):
                progress("Mixing programmes", done, len(futures))
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
        Path(scratch, "mix.json").write_text(json.dumps({**asdict(mix), "groups": split_of}, indent=1), "utf-8")
        _move_out(Path(scratch))
    return out


def _move_out(scratch: Path) -> None:
    """`mix.json` goes last, so where it lies says whether the move was finished."""
    for path in sorted(scratch.iterdir(), key=lambda path: path.is_file()):
        path.replace(scratch.parent / path.name)


def _clear_interrupted(out: Path) -> None:
    """Remove what a mix that was killed has left, with any splits that it had moved into place."""
    for scratch in out.glob(f"{_SCRATCH}*"):
        if (scratch / "mix.json").exists():
            for split in ("train", "dev", "test"):
                shutil.rmtree(out / split, ignore_errors=True)
        shutil.rmtree(scratch)


def _split_groups(files: Collection[Source], mix: Mix, folder: Path) -> dict[str, str]:
    """A split for each group. One that has files of two kinds, such as a singer who speaks, still gets one."""
    if unknown := set(mix.test_groups) - {source.group for source in files}:
        raise InputError(f"{folder}: has no group {', '.join(sorted(unknown))}")
    split_of, rng = dict.fromkeys(mix.test_groups, "test"), np.random.default_rng(mix.seed)
    for name, kind in KINDS.items():
        groups = sorted({source.group for source in files if source.kind == kind})
        free = [str(group) for group in rng.permutation(groups) if group not in split_of]
        for split in mix.counts:
            held = sum(split_of.get(group) == split for group in groups)
            if split == list(mix.counts)[-1]:
                wanted = len(free)
            elif held:
                wanted = 0
            else:
                wanted = max(round(_GROUP_SHARES[split] * len(groups)), 1)
            if not held and not free:
                raise InputError(
                    f"{folder / name}: has {len(groups)} group(s), too few for {len(mix.counts)} splits that share "
                    "none. Give each speaker, artist or recording a sub-folder"
                )
            split_of |= dict.fromkeys(free[:wanted], split)
            free = free[wanted:]
    return split_of


def _by_layer(files: Collection[Source]) -> dict[str, Groups]:
    groups: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for source in files:
        groups[source.kind][source.group].append(source.path)
    return {kind: list(own.values()) for kind, own in groups.items()}


def _write(
    path: Path,
    scenes: list[Scene],
    groups: dict[str, Groups],
    load: Callable[[Path], Samples],
    rng: np.random.Generator,
) -> None:
    try:
        with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as file:
            for samples in render(scenes, groups, load, rng):
                file.write(samples)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path.name}: cannot be written; is the disk full? ({error.error_string})") from None
    write_labels(path.with_suffix(".rttm"), {path.stem: reference_of(scenes)})
