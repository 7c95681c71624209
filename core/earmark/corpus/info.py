"""A description of a corpus: its size, and the time of each layer combination."""

from typing import Any

from earmark.corpus.corpus import Corpus
from earmark_scorer import Scoring, Tally, Timeline, tally
from earmark_scorer.summary import set_name, set_rank


def corpus_info(corpus: Corpus) -> dict[str, Any]:
    """JSON values: name, digest, scoring, and for each split its recordings, seconds and seconds by labels."""
    splits = {}
    for split, recordings in corpus.splits.items():
        if recordings:
            total = sum(
                (tally(one.reference, Timeline(), Scoring(0), region=one.region) for one in recordings), Tally()
            )
            rows = sorted(total, key=lambda row: set_rank(row[0]))
            splits[split] = {
                "recordings": len(recordings),
                "with_audio": sum(one.path is not None for one in recordings),
                "seconds": total.scored_seconds,
                "labels": {set_name(labels): seconds for labels, _, seconds in rows},
            }
    scoring = {"collar_s": corpus.scoring.collar_s, "layers": corpus.scoring.layers}
    return {"name": corpus.name, "digest": corpus.digest, **scoring, "splits": splits}
