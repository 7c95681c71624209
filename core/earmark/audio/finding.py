"""Which files are media, and the id that each gets."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

from earmark_scorer.ids import names_media

_NEVER_MEDIA = frozenset(
    ".csv .db .eaf .html .jpeg .jpg .json .lab .log .md .pdf .png .py .rttm .srt .textgrid .toml .tsv .txt .uem .vtt "
    ".xml .zip".split()
)


def is_media(path: Path) -> bool:
    """By its suffix, or where that says nothing, by whether FFmpeg finds sound in it."""
    if names_media(path.name):
        return True
    if path.suffix.lower() in _NEVER_MEDIA or not path.is_file():
        return False
    from earmark.audio.containers import has_audio

    return has_audio(path)


def readable_name(name: str) -> str:
    """A file's name as text. One in an old encoding, which Python holds as surrogates, is read as Latin-1."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return os.fsencode(name).decode("latin-1")
    return name


def name_recordings(places: Sequence[PurePath]) -> list[str]:
    """An id for each path: its stem, with its suffix or its folders where another file has that stem too."""
    stems = Counter((place.parent, place.stem.casefold()) for place in places)
    names = [place.name if stems[place.parent, place.stem.casefold()] > 1 else place.stem for place in places]
    counts = Counter(map(str.casefold, names))
    pairs = zip(places, names, strict=True)
    ids = [(place.parent / name).as_posix() if counts[name.casefold()] > 1 else name for place, name in pairs]
    return list(map(readable_name, ids))
