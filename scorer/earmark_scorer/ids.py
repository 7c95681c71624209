"""Which recording an id means, where files name it by a path or by a channel."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

MEDIA_SUFFIXES = frozenset(
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .bwf .caf .dts .dv .eac3 .ec3 .flac .flv .gxf .m2t .m2ts "
    ".m4a .m4b .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpa .mpeg .mpg .mts .mxf .oga .ogg .ogv .opus .pcm .rf64 .s48 .sph "
    ".ts .vob .w64 .wav .webm .wma .wmv .wtv .wv".split()
)
_FIRST_CHANNEL = ("1", "0", "A", "a", "<NA>", "NA", "")
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")

Channel = tuple[str, str]
"""A recording's id, and one of its channels."""


def names_media(name: str) -> bool:
    return name[name.rfind(".") :].lower() in MEDIA_SUFFIXES


def short_forms(name: str, *, any_suffix: bool = False) -> list[str]:
    """`audio/a.wav` is also `audio/a`, `a.wav` and `a`: each tail of the path, with its suffix and without."""
    parts = re.split(r"[/\\]", name)
    stem = parts[-1].rpartition(".")[0]
    endings = [parts[-1], stem] if stem and (any_suffix or names_media(name)) else [parts[-1]]
    return ["/".join([*parts[first:-1], ending]) for first in range(len(parts)) for ending in endings]


def match_ids(names: Iterable[str], known: Collection[str], *, any_suffix: bool = False) -> dict[str, str]:
    """The known id that each name means. A name that means none, or shares one with another name, stays as it is."""
    matches = {name: name for name in names}
    strangers = [name for name in matches if name not in known]
    if not strangers:
        return matches
    longer = defaultdict(list)
    for id_ in known:
        for form in set(short_forms(id_)):
            longer[form].append(id_)
    guesses = {}
    for name in strangers:
        shorter = [form for form in short_forms(name, any_suffix=any_suffix) if form in known]
        if shorter or len(longer[name]) == 1:
            guesses[name] = (shorter or longer[name])[0]
    claims = Counter([*guesses.values(), *matches])
    return matches | {name: id_ for name, id_ in guesses.items() if claims[id_] == 1}


def drop_folders(ids: Collection[str]) -> dict[str, str]:
    """For an id that is an absolute path, the shortest tail that tells it from the others."""
    forms = {id_: short_forms(id_) if _ABSOLUTE.match(id_) else [id_] for id_ in ids}
    counts = Counter(form for own in forms.values() for form in set(own))
    return {id_: next((form for form in reversed(own) if counts[form] == 1), id_) for id_, own in forms.items()}


def name_channels(sides: Sequence[Mapping[str, Channel]]) -> list[dict[str, str]]:
    """For each side, a new id for each of its own, such that equal ids are one channel of one recording.

    A recording's channels are `a:1`, `a:2` and so on, unless each side has only its first, however that is spelt.
    """
    found: dict[str, set[str]] = defaultdict(set)
    several = set()
    for side in sides:
        counts = Counter(name for name, _ in side.values())
        several |= {name for name, count in counts.items() if count > 1}
        for name, channel in side.values():
            found[name].add(channel)
    for name, channels in found.items():
        if len(channels - {""}) > 1 and not channels <= set(_FIRST_CHANNEL):
            several.add(name)

    def rename(name: str, channel: str) -> str:
        return f"{name}:{channel or min(found[name] - {''})}" if name in several else name

    return [{id_: rename(*pair) for id_, pair in side.items()} for side in sides]
