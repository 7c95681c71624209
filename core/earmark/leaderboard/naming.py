"""Finding the runs that a user means by a number, a system's name or a row's label."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import PurePath

from earmark.registry.run import Run
from earmark_scorer import InputError, Scoring

_MOST_LISTED = 12


def newest(runs: Iterable[Run], scoring: Scoring | None = None) -> list[Run]:
    """The last run of each row. With a `scoring`, rows that differ only in theirs count as one."""
    return list({(run.row if scoring is None else run.row._replace(scoring="")): run for run in runs}.values())


def on_corpus(runs: Sequence[Run], corpus: str | None) -> list[Run]:
    """The runs on a corpus that is given by its name, its folder or the start of its digest."""
    if corpus is None:
        return list(runs)
    named = [run for run in runs if run.corpus in (corpus, PurePath(corpus).name)]
    if found := named or [run for run in runs if len(corpus) >= 4 and run.corpus_digest.startswith(corpus)]:
        return found
    names = ", ".join(dict.fromkeys(run.corpus for run in runs)) or "none"
    raise InputError(f"The registry has no corpus {corpus!r}. Its corpora: {names}")


def find_runs(runs: Sequence[Run], *names: str, corpus: str | None = None) -> tuple[Run, ...]:
    """One run for each name, all on one split of one corpus."""
    if not runs:
        raise InputError("The registry holds no run. Make some with `earmark demo` or `earmark run CORPUS`")
    runs = on_corpus(runs, corpus)
    fitting = [
        choice
        for choice in product(*(_candidates(runs, name) for name in names))
        if len({(run.corpus_digest, run.split) for run in choice}) == 1
    ]
    if not fitting:
        raise InputError(f"{' and '.join(names)} were run on different data, so they cannot be compared")
    fitting = [choice for choice in fitting if choice[0].split == "test"] or fitting
    if len({choice[0].corpus_digest for choice in fitting}) == 1:
        for at, name in enumerate(names):  # a bare name is also the label of the run with no parameter changed
            fitting = [choice for choice in fitting if choice[at].label == name] or fitting
    if len(fitting) == 1:
        return fitting[0]
    rivals = list({run.id: run for choice in fitting for run in choice}.values())
    lines = [
        f"{run.id}: {run.label} on {run.corpus}, collar {run.scoring.collar_s:g} s" for run in rivals[:_MOST_LISTED]
    ]
    raise InputError(
        "\n  ".join([f"Several runs fit {' and '.join(names)}. Give a run's number, or --corpus:", *lines])
    )


def _candidates(runs: Sequence[Run], name: str) -> list[Run]:
    named = [run for run in newest(runs) if name in (run.system, run.label)]
    if found := named or [run for run in runs if name in (str(run.id), f"#{run.id}")]:
        return found
    raise InputError(
        f"There is no run {name!r}. The systems are: {', '.join(dict.fromkeys(run.system for run in runs))}"
    )
