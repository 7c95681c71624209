"""A description of a corpus: its size, and the time of each combination of its scored layers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from earmark.corpus.corpus import Corpus, Recording
from earmark_scorer import Scoring, Tally, Timeline, tally
from earmark_scorer.vocabulary import set_name, set_rank


def corpus_info(corpus: Corpus) -> dict[str, Any]:
    """JSON values: name, digest, scoring, and for each split its recordings, seconds, seconds by labels, and tags.

    >>> from earmark import load_corpus
    >>> corpus_info(load_corpus("toy"))["splits"]["test"]["labels"]["sp+mu"]
    12.0
    """
    splits = {name: _describe(recordings, corpus.scoring) for name, recordings in corpus.splits.items() if recordings}
    scoring = {"collar_s": corpus.scoring.collar_s, "layers": corpus.scoring.layers}
    return {"name": corpus.name, "digest": corpus.digest, **scoring, "splits": splits}


def _describe(recordings: Sequence[Recording], scoring: Scoring) -> dict[str, Any]:
    def count(own: Scoring) -> Tally:
        return Tally.pool(tally(one.reference, Timeline(), own, region=one.region) for one in recordings)

    whole = count(Scoring(0, scoring.layers))
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for one in recordings:
        for tag, value in one.tags.items():
            tags[tag][value] += 1
    return {
        "recordings": len(recordings),
        "with_audio": sum(one.path is not None for one in recordings),
        "seconds": whole.scored_seconds,
        "scored_seconds": count(scoring).scored_seconds,
        "labels": {set_name(row[0]): row[2] for row in sorted(whole, key=lambda row: set_rank(row[0]))},
        "tags": {tag: dict(sorted(counts.items())) for tag, counts in tags.items()},
    }
