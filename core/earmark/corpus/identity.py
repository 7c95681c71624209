"""What makes two splits the same, and so puts their runs on one board."""

import hashlib
import json
from collections.abc import Iterable

from earmark_scorer import LAYERS, normalised
from earmark_scorer.cases import Truth
from earmark_scorer.vocabulary import KINDS, PLAIN_NAMES


def digest_split(recordings: Iterable[tuple[Truth, str | None]], layers: tuple[str, ...] | None) -> str:
    """A hash of each recording's id, audio digest, region and reference, however its labels are spelt."""
    spellings = {*LAYERS, *PLAIN_NAMES.values()}
    distinct = (*KINDS, *(name for name in layers or () if name.lower() not in spellings))
    digest = hashlib.sha256()
    for truth, audio in sorted(recordings, key=lambda pair: pair[0].id):
        region = truth.reference.end if truth.region is None else [list(map(float, span)) for span in truth.region]
        records = sorted(normalised(truth.reference, layers=distinct))
        digest.update(json.dumps([truth.id, audio, region, records]).encode())
    return digest.hexdigest()
