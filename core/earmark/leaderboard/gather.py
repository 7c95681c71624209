"""Sorting stored runs into boards and rows, so that unlike runs are never ranked together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from earmark.leaderboard.evidence import Evidence, View
from earmark.leaderboard.rows import Row
from earmark.registry.registry import Registry
from earmark.registry.run import BoardKey, Run, has_other_code, has_other_training
from earmark_scorer import InputError
from earmark_scorer.errors import some, warn
from earmark_scorer.metrics.measure import Measure

OLDER_CODE, OTHER_TRAINING = "older code", "other training data"

Marks = dict[int, tuple[str, ...]]
"""By run id."""


def keep_newest(runs: Iterable[Run]) -> list[Run]:
    """The last run of each row and seed, of runs on one board."""
    return list({run.variant: run for run in runs}.values())


def group_boards(runs: Sequence[Run], view: View) -> list[list[Run]]:
    boards: dict[BoardKey, list[Run]] = defaultdict(list)
    refusals = []
    for run in runs:
        try:
            boards[BoardKey(run.split_digest, view.scoring_of(run))].append(run)
        except InputError as refusal:  # This corpus does not label those layers, and another may.
            refusals.append(refusal)
    if refusals and not boards:
        raise refusals[0]
    return list(boards.values())


def mark_outdated(runs: Sequence[Run]) -> Marks:
    """Of runs on one board, those whose system has since changed, and those trained on other data than the last was."""
    newest = {run.system: run for run in runs}
    last_trained = next((run for run in reversed(runs) if run.kind == "trained"), None)
    marks = {}
    for run in runs:
        own = [OLDER_CODE] if run is not newest[run.system] and has_other_code(run, newest[run.system]) else []
        if last_trained and has_other_training(run, last_trained):
            own.append(OTHER_TRAINING)
        marks[run.id] = tuple(own)
    return marks


def make_rows(
    boards: Sequence[Sequence[Run]], marks: Marks, registry: Registry, view: View, metrics: Mapping[str, Measure]
) -> list[Row]:
    """The rows of one board, or of several that are pooled. Those need a run on every one."""
    evidence = Evidence(registry, [runs[-1] for runs in boards], view)
    newest = [{run.variant: run for run in runs} for runs in boards]
    seeds = defaultdict(list)
    partial = []
    for variant, run in {variant: run for own in newest for variant, run in own.items()}.items():
        if all(variant in own for own in newest):
            seeds[run.row].append([own[variant] for own in newest])
        else:
            partial.append(run.label)
    if partial:
        warn(f"These were not run on every corpus, and are left out: {some(partial)}")
    rows = []
    for variants in seeds.values():
        current = [runs for runs in variants if not any(marks[run.id] for run in runs)]
        shown = current or variants
        for run in (run for runs in shown for run in runs if run.damaged):
            raise registry.damage(run)
        own_marks = tuple(dict.fromkeys(mark for runs in shown for run in runs for mark in marks[run.id]))
        rows.append(Row(shown, evidence, metrics, own_marks))
    return rows


def group_pools(boards: Sequence[Sequence[Run]]) -> list[list[Sequence[Run]]]:
    """The boards of each split's name. Each corpus may bring only one."""
    pools = defaultdict(list)
    for runs in boards:
        pools[runs[-1].split].append(runs)
    for pool in pools.values():
        names = [runs[-1].corpus for runs in pool]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(
                f"{twice[0]} has several boards, so it cannot be pooled. Choose one by its digest with --corpus, "
                "or give --collar and --layers"
            )
    return list(pools.values())
