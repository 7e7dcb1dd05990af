"""The optional beam across the river, and what the length of a break says went by."""

from collections.abc import Collection

from firmware_host.events import Fault
from firmware_host.sensing.gate import Gate
from firmware_host.sensing.health import BeamHealth
from firmware_host.sensing.sensor import NEVER
from firmware_host.table import Table
from firmware_host.table.pins import Pin

_FINGER_S = 0.1
"""Breaks this close together are one: a hand's fingers, or a finger that follows through."""
_FASTEST_MM_S = 5000
"""No flick is faster, so a break too short for a turtle at this speed is a blip in the wire."""


class RiverBeam:
    """A break of up to `flick_s` is a flick, and one of `hand_s` or more is a hand.

    One in between is a slow turtle if one then comes to rest in the lake.
    """

    def __init__(self, table: Table, pin: Pin, known: Collection[Fault]) -> None:
        self.health = BeamHealth(pin, table.switches[pin], known)
        self.gate = Gate(self.health, table.lake.turtle_diameter_mm / _FASTEST_MM_S)
        self.quick = False
        """The latest break that was no hand's was surely a flick."""
        self.lasted = 0.0
        """How long the latest break was."""
        self.cleared = -NEVER
        self._timings = table.timings
        self._broke = self._flicked = -NEVER

    def broke(self, t: float) -> None:
        if t - self.cleared > _FINGER_S:
            self._broke = t
        elif self._broke == self._flicked:
            self.quick = False  # It may yet turn out to be a hand.

    def restored(self, t: float) -> bool:
        """Returns whether the break was short enough for a turtle."""
        self.cleared = t
        self.lasted = round(t - self._broke, 6)  # So that a limit is the same at any time of day.
        if self.lasted >= self._timings.hand_s:
            return False
        self._flicked, self.quick = self._broke, self.lasted <= self._timings.flick_s
        return True
