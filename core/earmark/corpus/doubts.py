"""What can be wrong with a corpus as a whole: leaks between its splits, strange labels, and uncorrected drafts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from earmark.corpus.corpus import Corpus, Recording
from earmark.corpus.layout import SPLITS
from earmark.files import digest_of
from earmark_scorer import LAYERS
from earmark_scorer.errors import quote
from earmark_scorer.files import RECEIPTS
from earmark_scorer.pairing import labels_in

DRAFTS = Path(RECEIPTS, "drafts.json")
"""In a folder of clips to correct: the digests of the label files as a model wrote them."""


def find_leaks(splits: Mapping[str, Sequence[Recording]]) -> Iterator[str]:
    """Splits of other names may overlap, as `all` and `test` would. Those are checked when they are trained on."""
    heard: dict[str, tuple[str, Recording]] = {}
    labelled: dict[tuple[str, Path | None], tuple[str, Recording]] = {}
    for split, recordings in splits.items():
        for one in recordings:
            if split in SPLITS and one.sound:
                other_split, other = heard.setdefault(one.sound, (split, one))
                if other_split != split:
                    yield f"{one.path}: the same audio is in {split} and, as {other.path}, in {other_split}"
            other_split, other = labelled.setdefault((one.id, one.label_file), (split, one))
            if other.path != one.path:
                yield (
                    f"{one.label_file}: the id {quote(one.id)} is in both {other_split} and {split}, "
                    "which would share this reference; rename one"
                )


def doubt_labels(corpus: Corpus) -> Iterator[str]:
    layers = corpus.scoring.layers
    used = labels_in((one.reference for split in corpus.splits.values() for one in split), layers)
    if others := sorted(used - {*LAYERS, *(layers or ())}):
        effect = "are not scored" if layers else "are classes of their own"
        yield f"{corpus.name}: the labels {others[:8]} {effect}; `map` and `layers` in corpus.toml say what they mean"
    unused = [layer for layer in layers or LAYERS if layer not in used]
    if unused and any(one.path for one in corpus.splits["test"]):
        cure = "if it was not labelled, set `layers` in corpus.toml"
        yield f"{corpus.name}: no reference has {', '.join(unused)}; {cure}"


def doubt_drafts(corpus: Corpus, path: Path) -> Iterator[str]:
    """A model that is scored against its own drafts makes no error."""
    folder = path if path.is_dir() else path.parent
    drafts = set()
    for home in (folder, folder.absolute().parent):
        with suppress(OSError, ValueError, TypeError):
            drafts |= set(json.loads((home / DRAFTS).read_bytes()))
    for split, recordings in corpus.splits.items() if drafts else ():
        files = [one.label_file for one in recordings if one.label_file]
        if unchanged := sum(digest_of(file) in drafts for file in files):
            yield (
                f"{corpus.name}: {unchanged} of the {len(files)} label files in {split} are still the model's drafts. "
                "Unless someone has checked them, the error that they give is too low"
            )
