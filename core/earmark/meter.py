"""The timed region, defined once.

Each step is charged its own CPU time, less the steps inside it and less decoding and cache traffic. A bill
lists those costs by step, so a step that is used twice, or comes from the cache, is charged once, at its
cold price.
"""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from earmark.machine import cpu_name


class Cost(NamedTuple):
    features_s: float
    other_s: float
    cpu: str


@dataclass
class Bill:
    """What went into a result: costs by step, and warnings.

    `named` holds the key of each plugin that it asked for by name, and `inputs` the digests of its records of files.
    """

    costs: dict[str, Cost] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)
    inputs: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def include(self, other: "Bill") -> None:
        self.costs |= other.costs
        self.rely_on(other)

    def rely_on(self, other: "Bill") -> None:
        """Depend on all that the other does, and pay none of its costs."""
        self.named |= other.named
        self.inputs |= other.inputs
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))

    @property
    def features_s(self) -> float:
        return sum(cost.features_s for cost in self.costs.values())

    @property
    def other_s(self) -> float:
        return sum(cost.other_s for cost in self.costs.values())


class _Account(NamedTuple):
    bill: Bill
    seconds: defaultdict[str, float]
    kind: str


class _Open(threading.local):
    """This thread's open accounts. A plugin's own threads have none, so they run on their caller's."""

    def __init__(self) -> None:
        self.accounts: list[_Account] = []
        self.since = 0.0


_open = _Open()


def current_bill() -> Bill:
    """The bill of the step that is running; outside any, one that nobody reads."""
    return _open.accounts[-1].bill if _open.accounts else Bill()


@contextmanager
def metering(key: str, *, features: bool = False) -> Iterator[Bill]:
    """Open a new bill for one step."""
    account = _Account(Bill(), defaultdict(float), "features" if features else "other")
    with _charging(account):
        yield account.bill
    account.bill.costs[key] = Cost(account.seconds["features"], account.seconds["other"], cpu_name())


def current_kind() -> str:
    """What CPU time is charged to now: "features", "other" or "free"."""
    return _open.accounts[-1].kind if _open.accounts else "free"


def extracting() -> AbstractContextManager[None]:
    """Charge the CPU time inside to the features part of xRT.

    >>> with extracting():
    ...     energies = [sample**2 for sample in (0.1, 0.2)]
    """
    return _as_kind("features")


def uncharged() -> AbstractContextManager[None]:
    """Keep the CPU time inside out of xRT."""
    return _as_kind("free")


def _as_kind(kind: str) -> AbstractContextManager[None]:
    if not _open.accounts:
        return nullcontext()
    return _charging(_open.accounts[-1]._replace(kind=kind))


@contextmanager
def _charging(account: _Account) -> Iterator[None]:
    _settle()
    _open.accounts.append(account)
    try:
        yield
    finally:
        _settle()
        _open.accounts.pop()


def read_clock() -> float:
    """The CPU seconds of all threads, and of the child processes that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _settle() -> None:
    now = read_clock()
    if _open.accounts:
        account = _open.accounts[-1]
        account.seconds[account.kind] += now - _open.since
    _open.since = now
