"""What zone sensors have seen of what may be a flick. Patterns are as in `zone_map`."""

from firmware_host.sensing.geometry import beams_in
from firmware_host.sensing.sensor import NEVER
from firmware_host.sensing.sighting import Sighting

CROSSING_S = 0.25
"""A turtle that slides over a sensor has left it within this time, even on a slippery board."""


class ZoneFlight(Sighting):
    """A sensor that stays active for `settle_s` has something at rest on it."""

    def __init__(self, t: float, blocked: int, settle_s: float) -> None:
        super().__init__(t, blocked)
        self.arrived = 0
        """The sensors that have become active since it began, and still are."""
        self.lifted = 0
        """Those that something came to rest on, and has left."""
        self.quickest_s = NEVER
        """The least time in which something has gone over a sensor."""
        self.overtaken = False
        """The turn in which it began is over."""
        self._settle_s = settle_s
        self._since: dict[int, float] = {}

    @property
    def touched(self) -> bool:
        return bool(self._since)

    @property
    def crossed(self) -> bool:
        """Something has gone over a sensor as quickly as a turtle does."""
        return self.quickest_s <= CROSSING_S

    @property
    def fetching(self) -> bool:
        """What lay in the lake beforehand has been moved."""
        return bool(self.before & self._moved)

    def see(self, t: float, sensor: int, active: bool) -> None:
        bit = 1 << sensor
        if active:
            self._since[sensor] = t
        elif self.arrived & bit:
            lasted = t - self._since[sensor]
            self.quickest_s = min(self.quickest_s, lasted)
            self.lifted |= bit if lasted >= self._settle_s else 0
        self.arrived = self.arrived | bit if active else self.arrived & ~bit
        self._moved, self.still_since = self._moved | bit, t

    def since(self, sensors: int) -> float:
        """When the first of these became active."""
        return min(self._since[index] for index in beams_in(sensors))
