"""`cached`: the one way that work is shared between systems, grid points and campaigns."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from earmark.audio.sound import Sound
from earmark.cache.inputs import Inputs
from earmark.cache.keys import Mentions, key_of
from earmark.cache.recorder import RECORDER
from earmark.cache.store import Store
from earmark.meter import Bill, current_bill, current_kind, extracting, metering, uncharged
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.plugins.expressions import feature_step, parse_call
from earmark_scorer import Frames, InputError

Data = TypeVar("Data")
Result = TypeVar("Result")


class Entry(NamedTuple):
    value: Any
    bill: Bill
    epoch: str = ""


@dataclass
class Session:
    """The plugins that names refer to, and the store. With no store, results live as long as their audio.

    With an `epoch`, only entries that were made in it are reused. One that `records` notes what each step used.
    """

    catalog: Catalog
    store: Store | None = None
    epoch: str = ""
    records: bool = False
    inputs: dict[str, Inputs] = field(default_factory=dict)
    _current: dict[str, bool] = field(default_factory=dict)
    _named: dict[str, tuple[Any, str]] = field(default_factory=dict)

    def resolve(self, kind: str, expression: str) -> Any:
        """The plugin that a name stands for. The running step then depends on that name's meaning."""
        plugin, current_bill().named[f"{kind} {expression}"] = self._look_up(f"{kind} {expression}")
        return plugin

    def fetch(self, key: str) -> Entry | None:
        """An entry, if computing it again would give the same."""
        entry: Entry | None = self.store.get(key) if self.store else None
        if entry is None or self.epoch not in ("", entry.epoch):
            return None
        return entry if self.is_current(entry.bill) else None

    def keep(self, key: str, value: object, bill: Bill) -> Entry:
        entry = Entry(value, bill, self.epoch)
        if self.store:
            self.store.put(key, entry)
        return entry

    def is_current(self, bill: Bill) -> bool:
        try:
            same_names = all(self._look_up(name)[1] == was for name, was in bill.named.items())
        except InputError:
            return False
        return same_names and all(map(self._is_unchanged, bill.inputs))

    def record(self, bill: Bill, mentions: Mentions) -> None:
        """Note on the bill what work on these classes and parameters has used."""
        if not self.records:
            return
        inputs = RECORDER.collect(mentions, self.catalog.packages)
        bill.inputs.add(inputs.digest)
        if inputs.digest not in self.inputs:
            self.inputs[inputs.digest] = inputs
            if self.store:
                self.store.put(inputs.digest, inputs)

    def find_inputs(self, digest: str) -> Inputs | None:
        if digest not in self.inputs and self.store and (stored := self.store.get(digest)):
            self.inputs[digest] = stored
            RECORDER.written |= stored.written
        return self.inputs.get(digest)

    def _is_unchanged(self, digest: str) -> bool:
        if digest not in self._current:
            if (inputs := self.find_inputs(digest)) is None:
                return False
            self._current[digest] = inputs.are_current()
        return self._current[digest]

    def _look_up(self, name: str) -> tuple[Any, str]:
        if name not in self._named:
            kind, _, expression = name.partition(" ")
            if kind == "feature":
                plugin = feature_step(expression, self.catalog)
            else:
                plugin = self.catalog.get(kind, parse_call(expression)[0]).value
            self._named[name] = plugin, key_of(plugin)
        return self._named[name]


_sessions: list[Session] = []


@contextmanager
def using(session: Session) -> Iterator[None]:
    _sessions.append(session)
    try:
        yield
    finally:
        _sessions.pop()


def current_session() -> Session:
    if not _sessions:
        _sessions.append(Session(load_plugins()))
    return _sessions[-1]


def cached(step: Callable[[Data], Result], data: Data) -> Result:
    """`step(data)`, computed once. The step is a frozen dataclass; the data is an Audio or the examples.

    >>> from earmark import Audio
    >>> @dataclass(frozen=True)
    ... class Peak:
    ...     def __call__(self, audio):
    ...         return float(audio.samples().max())
    >>> cached(Peak(), Audio.from_array([0.0, 0.5]))
    0.5
    """
    return cached_each([(step, data)])[0]


def cached_each(work: Iterable[tuple[Callable[[Data], Result], Data]]) -> list[Result]:
    """`cached` for several independent steps. Workers that need the same ones divide them up.

    >>> from earmark import Audio, load_plugins
    >>> steps = [load_plugins().get("feature", name).value for name in ("energy", "chroma")]
    >>> audio = Audio.from_array(np.zeros(16000))
    >>> [frames.values.shape for frames in cached_each((step, audio) for step in steps)]
    [(100, 1), (20, 12)]
    """
    work, features = list(work), current_kind() == "features"
    with uncharged():
        entries = [_get_entry(step, data, features, wait=False) for step, data in work]
        done = [entry or _get_entry(*job, features, wait=True) for entry, job in zip(entries, work, strict=True)]
    values = []
    for entry in filter(None, done):
        current_bill().include(entry.bill)
        values.append(entry.value)
    return values


def compute_features(name: str, audio: Sound) -> Frames:
    with uncharged():
        step = current_session().resolve("feature", name)
    with extracting():
        frames = cached(step, audio)
    with uncharged():
        if not isinstance(frames, Frames):
            raise InputError(f"The feature {name} must return Frames(values, hop_s), not {type(frames).__name__}")
        if not np.isfinite(frames.values.sum(dtype=np.float64)):
            raise InputError(f"The feature {name} gave NaN or infinite values for {audio.id}")
    return frames


def _get_entry(step: Callable[[Any], Any], data: object, features: bool, *, wait: bool) -> Entry | None:
    """The step's entry, or None if another worker is computing it and `wait` is off."""
    session, mentions = current_session(), Mentions()
    step_key = key_of(step, mentions=mentions)

    def compute(key: str) -> Entry:
        with metering(key, features=features) as bill:
            value = step(data)
        session.record(bill, mentions)
        return session.keep(key, value, bill)

    if session.store is None:
        memo: dict[str, Entry] = getattr(data, "memo", {})
        key = f"{step_key} {id(data)}"
        if key not in memo:
            memo[key] = compute(key)
        return memo[key]
    key = key_of(step_key, data, getattr(data, "vocabulary", None))
    if entry := session.fetch(key):
        return entry
    with session.store.claim(key, wait=wait) as claimed:
        return (session.fetch(key) or compute(key)) if claimed else None
