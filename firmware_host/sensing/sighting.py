"""What any lake knows of something that may be a flick. Patterns are as in `geometry`."""

from abc import ABC, abstractmethod


class Sighting(ABC):
    """It began at time `t`, when the `blocked` sensors were already so."""

    def __init__(self, t: float, blocked: int) -> None:
        self.before = blocked
        self.began = self.still_since = t
        self.on_river = False
        """The river beam saw it."""
        self.announced = False
        """The game has been told of a flick."""
        self.in_shade = False
        """The beams were flickering, so only a plain slide is worth a call."""
        self._moved = 0

    @property
    @abstractmethod
    def touched(self) -> bool:
        """Something has come into the lake."""

    @property
    def unmoved(self) -> int:
        """Sensors that were blocked before the flick and ever since: not by the flicked turtle."""
        return self.before & ~self._moved
