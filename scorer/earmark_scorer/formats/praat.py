"""Praat TextGrids, through praatio. Point tiers hold no stretches, and are passed over."""

from collections.abc import Mapping
from pathlib import Path

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from ..errors import InputError, RecordError
from ..timeline import Timeline
from ..vocabulary import is_alias, meaning
from .records import only_timeline
from .text import escaped, unescaped

_EARLIEST_S = 1e-4  # praatio writes an earlier time with an exponent, which it cannot read


def read_textgrid(path: Path) -> Timeline:
    """An interval's label is its text. In a tier named for a layer, other text, such as words, means that layer."""
    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: this is not UTF-8 or UTF-16 text; save the file as UTF-8") from None
    except (PraatioException, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0] if isinstance(error, PraatioException) else "a field is missing"
        raise InputError(f"{path}: this is no sound TextGrid ({cause})") from None
    records = []
    for tier in grid.tiers:
        if isinstance(tier, textgrid.IntervalTier):
            layer = is_alias(tier.name) and meaning(tier.name)
            for start, end, text in tier.entries:
                records.append((start, end, tier.name if layer and not is_alias(text) else unescaped(text)))
    try:
        return Timeline(sorted(records))
    except RecordError as error:
        raise InputError(f"{path}: {error.cause}") from None


def write_textgrid(path: Path, timelines: Mapping[str, Timeline]) -> None:
    """A tier for each label, and another wherever it overlaps itself. Praat has no interval of no length."""
    timeline = only_timeline(timelines)
    lanes: dict[str, list[list[tuple[float, float, str]]]] = {}
    for first, end, label in sorted(timeline):
        start = first if first >= _EARLIEST_S else 0.0
        if end > max(start, _EARLIEST_S) and label.strip():
            own = lanes.setdefault(label, [])
            lane = next((lane for lane in own if lane[-1][1] <= start), None)
            if lane is None:
                own.append(lane := [])
            lane.append((start, end, escaped(label)))
    last = max(timeline.end, _EARLIEST_S)
    grid = textgrid.Textgrid(0, last)
    for lane in [lane for own in lanes.values() for lane in own] or [[]]:
        name = lane[0][2] if lane else "labels"
        name += f" ({len(grid.tiers) + 1})" * (name in grid.tierNames)
        grid.addTier(textgrid.IntervalTier(name, lane, 0, last))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True, minimumIntervalLength=None)
