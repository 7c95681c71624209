"""`cached`: the one way that work is shared between systems, grid points and campaigns."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from earmark.audio.audio import Audio
from earmark.audio.frames import Frames
from earmark.cache.keys import key_of
from earmark.cache.meter import Bill, current_bill, current_kind, extracting, metered, uncharged
from earmark.cache.store import Store
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.plugins.expressions import feature_step
from earmark_scorer import InputError

Data = TypeVar("Data")
Result = TypeVar("Result")


class Entry(NamedTuple):
    value: Any
    bill: Bill


@dataclass
class Session:
    """The plugins that names refer to, and the store. With no store, results live as long as their Audio."""

    catalog: Catalog
    store: Store | None = None
    _features: dict[str, tuple[Any, str]] = field(default_factory=dict)

    def feature(self, name: str) -> tuple[Any, str]:
        """The step that a name or expression stands for, and its key."""
        if name not in self._features:
            step = feature_step(name, self.catalog)
            self._features[name] = step, key_of(step)
        return self._features[name]

    def stored(self, key: str) -> Entry | None:
        """An entry, unless a feature that it asked for by name has been edited since."""
        entry: Entry | None = self.store.get(key) if self.store else None
        try:
            current = entry and all(self.feature(name)[1] == was for name, was in entry.bill.features.items())
        except InputError:
            return None
        return entry if current else None


_sessions: list[Session] = []


@contextmanager
def using(session: Session) -> Iterator[None]:
    _sessions.append(session)
    try:
        yield
    finally:
        _sessions.pop()


def cached(step: Callable[[Data], Result], data: Data) -> Result:
    """`step(data)`, computed once. The step is a frozen dataclass; the data is an Audio or the examples."""
    return cached_each([(step, data)])[0]


def cached_each(work: Iterable[tuple[Callable[[Data], Result], Data]]) -> list[Result]:
    """`cached` for several independent steps. Workers that need the same ones divide them up."""
    work, features = list(work), current_kind() == "features"
    with uncharged():
        entries = [_entry(step, data, features, wait=False) for step, data in work]
        done = [entry or _entry(*job, features, wait=True) for entry, job in zip(entries, work, strict=True)]
    values = []
    for entry in filter(None, done):
        current_bill().include(entry.bill)
        values.append(entry.value)
    return values


def cached_features(name: str, audio: Audio) -> Frames:
    with uncharged():
        step, current_bill().features[name] = current_session().feature(name)
    with extracting():
        frames = cached(step, audio)
    with uncharged():
        if not isinstance(frames, Frames):
            raise InputError(f"The feature {name} must return Frames(values, hop_s), not {type(frames).__name__}")
        if not np.isfinite(frames.values.sum(dtype=np.float64)):
            raise InputError(f"The feature {name} gave NaN or infinite values for {audio.id}")
    return frames


def current_session() -> Session:
    if not _sessions:
        _sessions.append(Session(load_plugins()))
    return _sessions[-1]


def _entry(step: Callable[[Any], Any], data: object, features: bool, *, wait: bool) -> Entry | None:
    """The step's entry, or None if another worker is computing it and `wait` is off."""
    session = current_session()
    if session.store is None:
        memo: dict[str, Any] = data.memo if isinstance(data, Audio) else {}
        key = key_of(step, id(data))
        if key not in memo:
            memo[key] = _computed(step, data, key, features)
        return Entry(*memo[key])
    key = key_of(step, data)
    if entry := session.stored(key):
        return entry
    with session.store.claim(key, wait=wait) as claimed:
        if claimed and not (entry := session.stored(key)):
            entry = _computed(step, data, key, features)
            session.store.put(key, entry)
    return entry


def _computed(step: Callable[[Any], Any], data: object, key: str, features: bool) -> Entry:
    with metered(key, features=features) as bill:
        value = step(data)
    return Entry(value, bill)
