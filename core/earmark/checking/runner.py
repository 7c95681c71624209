"""Running a plugin's checks in a worker, where even a crash or a hang is only a failed check."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from earmark.checking.checks import CHECKS
from earmark.files import AnyPath
from earmark.plugins.catalog import load_plugins
from earmark.progress import Progress, no_progress
from earmark.running.steps import Session, using
from earmark.workers.pool import Task, local_pool
from earmark.workers.worker import Limits
from earmark_scorer import InputError


@dataclass(frozen=True)
class CheckResult:
    check: str
    about: str
    passed: bool
    problem: str | None
    note: str | None = None


def check_plugin(
    name: str, *, plugins: Iterable[AnyPath] | None = None, timeout_s: float = 300, progress: Progress = no_progress
) -> list[CheckResult]:
    """Run every check for the segmenter, feature or metric of this name.

    >>> [result.passed for result in check_plugin("ser")]
    [True, True]
    """
    catalog = load_plugins(plugins)
    kind = next((kind for kind in CHECKS if name in catalog.of_kind(kind)), None)
    if kind is None:
        lists = "".join(f"\n  {kind}s: {', '.join(catalog.of_kind(kind))}" for kind in CHECKS)
        raise InputError(f"There is no plugin {name!r} to check. Choose from:{lists}")
    catalog.get(kind, name)
    results = []
    with local_pool(1, Limits(timeout_s)) as pool:
        for place, check in enumerate(CHECKS[kind]):
            progress(f"Checking {check.__name__}", place, len(CHECKS[kind]))
            outcome = pool.submit(Task(name, _run, (catalog.files, kind, name, place))).result()
            note = "\n".join(dict.fromkeys(outcome.warnings)) or None
            results.append(CheckResult(check.__name__, check.__doc__ or "", outcome.error is None, outcome.error, note))
    return results


def _run(job: tuple[tuple[Path, ...], str, str, int]) -> None:
    files, kind, name, place = job
    catalog = load_plugins(files, warn=False)
    with using(Session(catalog)):
        CHECKS[kind][place](catalog.get(kind, name).value)
