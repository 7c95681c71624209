"""What a segmenter, a model and a feature are. Each is a frozen dataclass, whose fields are its parameters.

A model is whatever can label audio: it `Segments`, or it `Scores`, or both. A segmenter is a model, or it `Fits` one,
or both. The optional attributes are in `plugins/traits.py`.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, Protocol, runtime_checkable

from earmark.audio.blocks import Samples
from earmark.running.audio import Audio, Examples
from earmark_scorer import Frames, Timeline


@runtime_checkable
class Segments(Protocol):
    """Gives a timeline by its own decoding.

    >>> class AllSpeech:
    ...     def segment(self, audio):
    ...         return Timeline([(0, audio.duration, "sp")])
    >>> isinstance(AllSpeech(), Segments)
    True
    """

    def segment(self, audio: Audio, /) -> Timeline: ...


@runtime_checkable
class Scores(Protocol):
    """Gives a score for each class over time, higher where the class is likelier. The host can decide on those.

    >>> class Loudness:
    ...     def scores(self, audio):
    ...         energy = audio.features("energy")
    ...         return Frames(energy.values, energy.hop_s, names=("sp",))
    >>> isinstance(Loudness(), Scores)
    True
    """

    def scores(self, audio: Audio, /) -> Frames: ...


@runtime_checkable
class Decodes(Protocol):
    """Makes its own timeline from its scores, which spares a second pass over the audio.

    >>> from earmark import to_timeline
    >>> class Cautious:
    ...     def timeline(self, scores, duration):
    ...         return to_timeline(scores, duration, threshold=scores.values.mean())
    >>> isinstance(Cautious(), Decodes)
    True
    """

    def timeline(self, scores: Frames, duration: float, /) -> Timeline: ...


@runtime_checkable
class Streams(Protocol):
    """Gives its scores in pieces while the audio arrives. An empty block asks for all that can be given now.

    >>> from earmark import load_plugins
    >>> isinstance(load_plugins().get("segmenter", "neural").value, Streams)
    True
    """

    def stream_scores(self, blocks: Iterable[Samples], /) -> Iterator[Frames]: ...


Model = Segments | Scores


@runtime_checkable
class Fits(Protocol):
    """Learns a model from examples.

    >>> from earmark import load_plugins
    >>> isinstance(load_plugins().get("segmenter", "hmm").value, Fits)
    True
    """

    def fit(self, examples: Examples, /) -> Model: ...


Segmenter = Model | Fits


@runtime_checkable
class Feature(Protocol):
    """Computes values at regular times.

    >>> from earmark import load_plugins
    >>> isinstance(load_plugins().get("feature", "mfcc").value, Feature)
    True
    """

    def __call__(self, audio: Audio, /) -> Frames: ...


Kind = Literal["trained", "pretrained", "untrained", "command", "saved", "submitted"]


def kind_of(segmenter: Segmenter) -> Kind:
    """A segmenter that can both label and learn is used as it is, unless it says that it `needs_training`."""
    if not isinstance(segmenter, Fits):
        return "untrained"
    if isinstance(segmenter, Segments | Scores) and not getattr(segmenter, "needs_training", False):
        return "pretrained"
    return "trained"
