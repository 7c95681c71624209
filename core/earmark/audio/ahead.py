"""Decoding in a thread of its own, beside the work that uses the blocks."""

import queue
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from earmark.audio.blocks import Block, Notes, Source

_HELD_BLOCKS = 24
_POLL_S = 0.1


@dataclass(frozen=True)
class ReadAhead:
    """Another source, read ahead. Setting `stop` ends it early, as if the input had ended.

    If it is `live`, an empty block says when the input has nothing more for now.
    """

    source: Source
    live: bool = False
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def name(self) -> str:
        return self.source.name

    def compute_digest(self) -> str:
        return self.source.compute_digest()

    def read(self, notes: Notes, /) -> Iterator[Block]:
        held: queue.Queue[Block | Exception | None] = queue.Queue(_HELD_BLOCKS)
        abandoned = threading.Event()
        threading.Thread(target=self._fill, args=(held, notes, abandoned), daemon=True).start()
        last = None
        try:
            while not (self.stop.is_set() and held.empty()):
                try:
                    item = held.get(timeout=_POLL_S)
                except queue.Empty:
                    if self.live and last is not None:
                        yield last._replace(samples=last.samples[:0])
                        last = None
                    continue
                if item is None:
                    return
                if isinstance(item, Exception):
                    raise item
                last = item
                yield item
        finally:
            abandoned.set()
            while not held.empty():
                held.get()

    def _fill(self, held: queue.Queue[Block | Exception | None], notes: Notes, abandoned: threading.Event) -> None:
        try:
            for block in self.source.read(notes):
                if abandoned.is_set() or self.stop.is_set():
                    break
                held.put(block)
        except Exception as error:
            held.put(error)
        else:
            held.put(None)
