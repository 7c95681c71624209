"""A description of a corpus: its size, and the time of each layer combination."""

from typing import Any

from earmark.corpus.corpus import Corpus
from earmark_scorer import LAYERS, Scoring, Tally, Timeline, tally


def corpus_info(corpus: Corpus) -> dict[str, Any]:
    """JSON values: name, digest, scoring, and for each split its recordings, seconds and seconds by labels."""
    splits = {}
    for split, recordings in corpus.splits.items():
        if recordings:
            total = sum((tally(one.reference, Timeline(), Scoring(0), region=one.region) for one in recordings), Tally())
            rows = sorted(total.to_json()["seconds"], key=lambda row: (not row[0], len(row[0]), *map(_place, row[0])))
            splits[split] = {
                "recordings": len(recordings),
                "with_audio": sum(one.path is not None for one in recordings),
                "seconds": total.scored_seconds,
                "labels": {"+".join(labels) or "none": seconds for labels, _, seconds in rows},
            }
    scoring = {"collar_s": corpus.scoring.collar_s, "layers": corpus.scoring.layers}
    return {"name": corpus.name, "digest": corpus.digest, **scoring, "splits": splits}


def _place(label: str) -> int:
    return LAYERS.index(label) if label in LAYERS else len(LAYERS)
