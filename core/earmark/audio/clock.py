"""Placing decoded frames on the media's clock, as a player does."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av

LONGEST_JUMP_S = 6 * 3600
"""A timestamp that jumps further ahead than this starts a new clock."""
_JITTER_S = 0.05
_LONGEST_OVERLAP_S = 0.5
_LOOK_AHEAD_S = 2.0


@dataclass
class Clock:
    """`origin_s` is the timestamp of the recording's start, and `now_s` the length of all that has been placed."""

    origin_s: float = 0.0
    now_s: float = 0.0
    missing_s: float = 0.0
    restarts: int = 0
    first_restart_s: float = 0.0

    def start_at(self, timestamp_s: float) -> None:
        """What has this timestamp comes next."""
        self.origin_s = timestamp_s - self.now_s

    def place(self, frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame | float]:
        """The frames, with the seconds of each gap between them.

        A frame that is off the clock waits for those after it. A jump that they do not share is a damaged timestamp.
        """
        held: deque[av.AudioFrame] = deque()
        held_s = 0.0
        for frame in frames:
            seconds = frame.samples / frame.rate
            if not held and self._is_on_time(frame):
                self.now_s += seconds
                yield frame
                continue
            held.append(frame)
            held_s += seconds
            while held and (held_s > _LOOK_AHEAD_S or self._is_on_time(held[0])):
                held_s -= held[0].samples / held[0].rate
                yield from self._release(held)
        while held:
            yield from self._release(held)

    def _is_on_time(self, frame: av.AudioFrame) -> bool:
        return frame.time is None or abs(frame.time - self.origin_s - self.now_s) <= _JITTER_S

    def _release(self, held: deque[av.AudioFrame]) -> Iterator[av.AudioFrame | float]:
        jump_s = 0.0 if self._is_on_time(held[0]) else self._find_jump(held)
        frame = held.popleft()
        if jump_s > LONGEST_JUMP_S or jump_s < -_LONGEST_OVERLAP_S:
            self.origin_s += jump_s
            self.first_restart_s = self.first_restart_s or self.now_s
            self.restarts += 1
        elif jump_s < 0:
            return  # This time has been heard already.
        elif jump_s > 0:
            if self.now_s > 0:
                self.missing_s += jump_s
            self.now_s += jump_s
            yield jump_s
        self.now_s += frame.samples / frame.rate
        yield frame

    def _find_jump(self, held: Iterable[av.AudioFrame]) -> float:
        """How far the first frame is ahead of the clock, as far as the others bear it out."""
        offsets, due_s = [], self.origin_s + self.now_s
        for frame in held:
            if frame.time is not None:
                offsets.append(frame.time - due_s)
            due_s += frame.samples / frame.rate
        if any(abs(offset) <= _JITTER_S for offset in offsets):
            return 0.0
        ahead = [offset for offset in offsets if offset > 0]
        if offsets[0] > 0:
            return min(ahead)
        return 0.0 if ahead else max(offsets)
