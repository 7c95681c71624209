"""Values as the registry holds them, and the checksums that show damage."""

import json
import zlib
from collections.abc import Iterable

import numpy as np

from earmark_scorer import Frames


def to_text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def checksum(texts: Iterable[object]) -> int:
    """The same in any order, and changed by any text that is missing."""
    return sum(zlib.crc32(str(text).encode(errors="replace")) + 1 for text in texts)


def pack_scores(scores: Frames) -> bytes:
    """Lossless. The like bytes of all values are put together, since they compress better so."""
    head = to_text([scores.hop_s, scores.names]).encode()
    planes = np.ascontiguousarray(scores.values.T, "<f4").view(np.uint8).reshape(-1, 4).T
    return zlib.compress(head + b"\n" + planes.tobytes(), 1)


def unpack_scores(content: bytes) -> Frames:
    head, _, body = zlib.decompress(content).partition(b"\n")
    hop_s, names = json.loads(head)
    values = np.frombuffer(body, np.uint8).reshape(4, -1).T.copy().view("<f4")
    return Frames(values.reshape(len(names), len(values) // len(names)).T, hop_s, tuple(names))
