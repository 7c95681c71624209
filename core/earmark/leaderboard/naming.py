"""Finding the runs that a user means by a number, a system's name or a row's label."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import PurePath

from earmark.leaderboard.gather import keep_newest
from earmark.registry.run import Run
from earmark_scorer import InputError

_MOST_LISTED = 12

Seeds = list[Run]
"""The newest runs of one row: one for each seed."""


def on_corpus(runs: Sequence[Run], corpus: str | None) -> list[Run]:
    """The runs on a corpus that is given by its name, its folder or the start of a digest."""
    if corpus is None:
        return list(runs)
    found = [run for run in runs if run.corpus in (corpus, PurePath(corpus).name)]
    if not found and len(corpus) >= 4:
        found = [run for run in runs if run.split_digest.startswith(corpus) or run.corpus_digest.startswith(corpus)]
    if found:
        return found
    names = ", ".join(dict.fromkeys(run.corpus for run in runs)) or "none"
    raise InputError(f"The registry has no corpus {corpus!r}. Its corpora: {names}")


def on_split(runs: Sequence[Run], split: str | None) -> list[Run]:
    found = [run for run in runs if split in (None, run.split)]
    if runs and not found:
        names = ", ".join(dict.fromkeys(run.split for run in runs))
        raise InputError(f"The registry has no run on a split {split!r}. Its splits: {names}")
    return found


def find_rows(
    runs: Sequence[Run], *names: str, corpus: str | None = None, split: str | None = None
) -> tuple[Seeds, ...]:
    """One row for each name, all on one split."""
    if not runs:
        raise InputError("The registry holds no run. Make some with `earmark demo` or `earmark run CORPUS`")
    runs = on_split(on_corpus(runs, corpus), split)
    choices = product(*(_list_candidates(runs, name) for name in names))
    fitting = [choice for choice in choices if len({row[0].split_digest for row in choice}) == 1]
    if not fitting:
        raise InputError(f"{' and '.join(names)} were run on different data, so they cannot be compared")
    fitting = [choice for choice in fitting if choice[0][0].split == "test"] or fitting
    if len({choice[0][0].split_digest for choice in fitting}) == 1:
        for at, name in enumerate(names):  # A bare name is also the label of the row with no parameter set.
            fitting = [choice for choice in fitting if choice[at][0].label_without_seed == name] or fitting
        fitting = [choice for choice in fitting if len({row[0].scoring for row in choice}) == 1] or fitting
    if len(fitting) == 1:
        return fitting[0]
    rivals = list({run.id: run for choice in fitting for row in choice for run in row}.values())[:_MOST_LISTED]
    lines = [
        f"{run.id}: {run.label} on {run.corpus} ({run.split}), collar {run.scoring.collar_s:g} s" for run in rivals
    ]
    heading = f"Several runs fit {' and '.join(names)}. Give a run's number, or --corpus or --split:"
    raise InputError("\n  ".join([heading, *lines]))


def is_named(run: Run, name: str) -> bool:
    if not name.startswith(run.system):
        return False
    return name == run.system or _canonical(name) in map(_canonical, (run.label, run.label_without_seed))


def _canonical(label: str) -> list[str]:
    """A label's words in any order, and its numbers in any spelling."""
    words = []
    for word in label.split(" "):
        key, _, value = word.partition("=")
        with suppress(ValueError):
            word = f"{key}={float(value)}"
        words.append(word)
    return sorted(words)


def _list_candidates(runs: Sequence[Run], name: str) -> list[Seeds]:
    rows = defaultdict(list)
    for run in runs:
        if is_named(run, name):
            rows[run.board, run.row].append(run)
    if found := list(map(keep_newest, rows.values())) or [[run] for run in runs if name in (str(run.id), f"#{run.id}")]:
        return found
    raise InputError(
        f"There is no run {name!r}. The systems are: {', '.join(dict.fromkeys(run.system for run in runs))}"
    )
