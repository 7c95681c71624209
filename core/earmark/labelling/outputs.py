"""Where each audio file's labels go, and how they are written."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.decode import is_audio
from earmark.audio.frames import Frames
from earmark.labelling.labeller import Labelled
from earmark.labelling.receipts import Origin, is_current, write_output
from earmark_scorer import LAYERS, Format, InputError, Timeline


@dataclass(frozen=True)
class Outputs:
    """One audio file's label file, and its file of scores if that was asked for."""

    origin: Origin
    format: Format
    labels: Path
    scores: Path | None

    def are_current(self) -> bool:
        states = [is_current(path, self.origin) for path in (self.labels, self.scores) if path]
        return all(states)

    def write(self, labelled: Labelled) -> None:
        if self.scores and (scores := labelled.scores) is not None:
            write_output(
                self.scores, self.origin, lambda draft: draft.write_text("".join(score_lines(scores)), "utf-8")
            )
        timelines = {self.origin.audio.stem: labelled.timeline}
        write_output(self.labels, self.origin, lambda draft: self.format.write(draft, timelines))


def find_audio(paths: Sequence[Path]) -> dict[Path, Path]:
    """Each audio file once, with its place under the folder that it was found in."""
    found: dict[Path, tuple[Path, Path]] = {}
    for path in paths:
        inside = [(file, file.relative_to(path)) for file in sorted(filter(is_audio, path.rglob("*")))]
        if path.is_dir() and not inside:
            raise InputError(f"{path}: the folder holds no audio file")
        for file, place in inside or [(path, Path(path.name))]:
            found.setdefault(file.parent.resolve() / file.name, (file, place))
    return dict(found.values())


def label_paths(places: dict[Path, Path], out: Path, suffix: str, *, tree: bool) -> dict[Path, Path]:
    """`out/<stem>`, or with `tree` the same sub-folders as the audio has. Two inputs never get one output."""
    paths, owners = {}, dict[str, Path]()
    for audio, place in places.items():
        paths[audio] = out / (place.parent if tree else "") / (place.stem + suffix)
        if (other := owners.setdefault(str(paths[audio]).casefold(), audio)) != audio:
            fix = (
                "add --tree to keep their folders"
                if places[other].parent != place.parent
                else "rename one, or label it into another --out"
            )
            raise InputError(f"{other} and {audio} would both be written to {paths[audio]}; {fix}")
    return paths


def as_text(timelines: Mapping[Path, Timeline], format: Format) -> str:
    """What one label file for all this audio would hold. Files of one stem go by their paths."""
    stems = Counter(audio.stem for audio in timelines)
    named = {audio.stem if stems[audio.stem] == 1 else str(audio): one for audio, one in timelines.items()}
    with tempfile.TemporaryDirectory() as folder:
        format.write(file := Path(folder, "labels" + format.suffixes[0]), named)
        return file.read_text("utf-8")


def score_lines(scores: Frames) -> Iterator[str]:
    """CSV: the time at the centre of each frame, then a score for each layer."""
    yield ",".join(["time", *(scores.names or LAYERS)]) + "\n"
    for time_s, row in zip(scores.times.tolist(), scores.values.tolist(), strict=True):
        yield ",".join([f"{time_s:.3f}", *(f"{score:.4f}" for score in row)]) + "\n"
