"""Answers a button at its first contact, while the referee still waits to be sure of the press."""

import math

from firmware_host.games.scene import Scene
from firmware_host.lights.limits import FlashGuard
from firmware_host.lights.palette import DARK, Frame
from firmware_host.table.schema import Lights

_WINK_S = 0.17
"""Long enough to see, and just longer than a held `pass` takes to count."""
_CHANGES = 3
"""On, off and the real answer. A lamp winks only if the flash limit has room for them."""
_RING_PIXELS_EACH = 16
"""One pixel winks for every so many on the ring, so that a wink looks alike on any size."""


class Wink:
    """Turns one lamp white, or off if it is white, until the lights have a real answer."""

    def __init__(self, lights: Lights, brightness: float, guard: FlashGuard) -> None:
        self.deadline = math.inf
        """When the wink will end, if there is one."""
        self._lamps = _lamps(lights)
        self._pixels = range(0)
        self._white = (int(255 * brightness),) * 3
        self._guard = guard
        self._touched_at = -math.inf
        self._before: tuple[Scene, Frame] = Scene(), (DARK,) * lights.pixels

    def over(self, scene: Scene, frame: Frame, now: float, touched_at: float) -> Frame:
        """The frame, with any wink. `touched_at` is when a button last made contact."""
        if touched_at > self._touched_at:
            self._touched_at = touched_at
            free = (lamp for lamp in self._lamps if self._guard.has_room(lamp, _CHANGES, now))
            if self.deadline == math.inf and (lamp := next(free, None)):
                self._pixels, self.deadline = lamp, touched_at + _WINK_S
        scene_before, frame_before = self._before
        winking = now < self.deadline < math.inf
        if not winking or (frame != frame_before and scene != scene_before):
            self.deadline, self._before = math.inf, (scene, frame)
            return frame
        pixels = list(frame)
        for index in self._pixels:
            pixels[index] = DARK if frame_before[index] == self._white else self._white
        return tuple(pixels)


def _lamps(lights: Lights) -> list[range]:
    """The pixels that wink, and those that stand in when the first are at the flash limit.

    They are the `pass` lamp, the ring's top and its bottom, or else a table's first two lamps.
    """
    places: dict[str, range] = {}
    first = 0
    for segment in lights.segments:
        pixels = range(first, first + segment.pixels)
        places.setdefault(segment.name, pixels[::-1] if segment.reverse else pixels)
        first += segment.pixels
    places.pop("gap", None)
    lamps = [places.pop("pass")] if "pass" in places else []
    if ring := places.get("ring"):
        width = max(1, len(ring) // _RING_PIXELS_EACH)
        return [*lamps, ring[:width], ring[len(ring) // 2 :][:width]]
    others = [range(index, index + 1) for pixels in places.values() for index in pixels]
    return lamps + others[:2]
