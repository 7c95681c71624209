"""What a plugin is handed: a recording that can give its features, and the examples to learn from."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from earmark.audio.blocks import SAMPLE_RATE, Source, Tracks, as_block
from earmark.audio.finding import readable_name
from earmark.audio.sound import Sound
from earmark.audio.sources import ArraySource, FileSource
from earmark.cache.recorder import RECORDER
from earmark.running.steps import compute_features
from earmark_scorer import Frames, Region, Timeline, Vocabulary


class Audio(Sound):
    """A recording with no labels on it: a file, in which `stream` and `channel` can choose what is heard.

    >>> audio = Audio.from_array([0.1] * 8000, rate=8000)
    >>> audio.duration, len(audio.samples()), audio.original()[1], audio.features("mfcc").values.shape
    (1.0, 16000, 8000, (100, 15))
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | Source,
        *,
        id: str | None = None,
        stream: int | str | None = None,
        channel: int | str | None = None,
        keep: Region | None = None,
        duration: float | None = None,
        digest: str | None = None,
    ) -> None:
        source = FileSource(Path(path), Tracks.parse(stream, channel)) if isinstance(path, str | os.PathLike) else path
        name = readable_name(Path(source.name).stem) if id is None else id
        super().__init__(source, name, keep=keep, duration=duration, digest=digest)
        self.memo: dict[str, Any] = {}

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: int = SAMPLE_RATE, id: str = "audio") -> "Audio":
        """Audio from floats in ±1 or full-scale integers: mono, or with channels on the shorter axis."""
        block = as_block(samples, rate, id)
        audio = cls(ArraySource(block, id), id=id, duration=None if len(block.samples) else 0.0)
        _ = audio.duration  # Bad samples are refused here, where the caller can see why.
        return audio

    def features(self, name: str) -> Frames:
        """A feature plugin's frames, by its name or by an expression such as `deltas(mfcc+energy)`."""
        return compute_features(name, self)


def open_recording(source: Source, id: str, **known: Any) -> Audio:
    """Audio that the host hands to a plugin. Its file is the work's argument, and none of the plugin's own inputs."""
    RECORDER.ignored.add(source.name)
    return Audio(source, id=id, **known)


class Examples(list[tuple[Audio, Timeline]]):
    """What `fit` is given: recordings with their references, and the `vocabulary` that those are written in.

    >>> examples = Examples([(Audio.from_array([0.0] * 16000), Timeline([(0, 1, "applause")]))])
    >>> examples.vocabulary.classes
    ('applause',)
    """

    def __init__(self, pairs: Iterable[tuple[Audio, Timeline]] = (), vocabulary: Vocabulary | None = None) -> None:
        super().__init__(pairs)
        self.vocabulary = vocabulary or Vocabulary.found_in(name for _, own in self for name in own.names)

    @classmethod
    def of(cls, examples: Sequence[tuple[Audio, Timeline]]) -> "Examples":
        """For a `fit` that may also be handed a plain list."""
        return examples if isinstance(examples, Examples) else cls(examples)
