"""What a segmenter's output must be."""

from earmark_scorer import InputError, Timeline, normalised

_OVERHANG_S = 1.0  # tools that round their last frame up are common, and the excess is never scored
_MOST_RECORDS_PER_S = 1000


def checked_output(output: object, duration: float, *, overhang_s: float = _OVERHANG_S) -> Timeline:
    """The output in layers, or an InputError that says how to fix it."""
    if not isinstance(output, Timeline):
        raise InputError(f"segment() must return Timeline([(start, end, label), ...]), not {type(output).__name__}")
    if output.end > duration + overhang_s:
        raise InputError(
            f"segment() returned a record that ends at {output.end:g} s, but the audio lasts {duration:g} s. "
            "Give times in seconds, and end at audio.duration"
        )
    if len(output) > _MOST_RECORDS_PER_S * max(duration, 1):
        raise InputError(f"segment() returned {len(output)} records for {duration:g} s. Join them with to_timeline()")
    return normalised(output)
