"""The two limits that every frame obeys, whatever a game or a flickering sensor asks for."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import compress, count
from operator import ne

from firmware_host.lights.palette import Frame

MA_PER_CHANNEL = 20
MA_PER_PIXEL_IDLE = 1

_CHANGES_A_SECOND = 6
"""Three flashes, the limit for photosensitive viewers, are six changes."""
_SECOND = 1.001
_BOUNCE_S = 0.01
"""A frame is not taken back this soon, or a bouncing encoder would use up a second's changes."""


def safe_brightness(pixels: int, brightness: float, budget_ma: float) -> float:
    """The most that is wanted at which even an all-white frame stays within the budget."""
    spare = max(0, budget_ma - pixels * MA_PER_PIXEL_IDLE)
    return min(brightness, spare / (pixels * 3 * MA_PER_CHANNEL)) if pixels else brightness


class FlashGuard:
    """Holds back any pixel that has changed six times in the last second."""

    def __init__(self, frame: Frame) -> None:
        self.deadline = math.inf
        """When a pixel that is being held may change."""
        self._shown = self._before = frame
        self._frames = _long_ago()
        self._pixels = [_long_ago() for _ in frame]
        self._uncounted: deque[tuple[float, Frame, Frame]] = deque(maxlen=_CHANGES_A_SECOND)
        """Changes of frame that `_pixels` does not have yet. Any more are over a second old."""

    def has_room(self, pixels: Iterable[int], changes: int, now: float) -> bool:
        """Whether these pixels could make so many changes now, with none held back."""
        self._count()
        return all(self._pixels[index][changes - 1] + _SECOND <= now for index in pixels)

    def allow(self, wanted: Frame, now: float) -> Frame:
        self.deadline = math.inf
        if wanted == self._shown:
            return self._shown
        if now < (steady := self._frames[-1] + _BOUNCE_S) and wanted == self._before:
            self.deadline = steady
            return self._shown
        # No pixel has changed more often than the frame has, so in most play none needs a look.
        if self._frames[0] + _SECOND > now:
            wanted = self._hold_back(wanted, now)
        if wanted != self._shown:
            self._frames.append(now)
            self._uncounted.append((now, self._shown, wanted))
            self._before, self._shown = self._shown, wanted
        return wanted

    def _count(self) -> None:
        for when, before, after in self._uncounted:
            for changes in compress(self._pixels, map(ne, before, after)):
                changes.append(when)
        self._uncounted.clear()

    def _hold_back(self, wanted: Frame, now: float) -> Frame:
        self._count()
        frame = list(wanted)
        for index in compress(count(), map(ne, self._shown, wanted)):
            if (free_at := self._pixels[index][0] + _SECOND) > now:
                frame[index] = self._shown[index]
                self.deadline = min(self.deadline, free_at)
        return tuple(frame)


def _long_ago() -> deque[float]:
    """When the last few changes were."""
    return deque([-math.inf] * _CHANGES_A_SECOND, _CHANGES_A_SECOND)
