"""The sensor in each hole."""

from collections.abc import Mapping

from firmware_host.events import Fault
from firmware_host.games import NEVER, Sensor
from firmware_host.moves import Move
from skeeball.settings import Hole

_BALL_S = 0.005
"""A ball takes at least this long to pass. Anything shorter is electrical noise."""
_RATTLE_S = 0.5
"""Whatever follows a ball as soon as this is the same ball, rattling."""
_STUCK_S = 5.0


class Dropped(Move, frozen=True):
    points: int


class HoleSensor(Sensor):
    """Reports each ball once, and names a hole that stays blocked."""

    def __init__(self, hole: Hole) -> None:
        super().__init__([hole.pin])
        self._hole = hole
        self._scored_at = -NEVER
        self._scoring = False

    def sync(self, t: float, active: Mapping[str, bool]) -> list[Fault]:
        """A hole that is found blocked scores nothing."""
        self._scoring = False
        return self._wait(t + _STUCK_S if active[self._hole.pin] else NEVER)

    def edge(self, t: float, pin: str, active: bool) -> list[Fault]:
        self._scoring = active and t - self._scored_at > _RATTLE_S
        return self._wait(t + (_BALL_S if self._scoring else _STUCK_S) if active else NEVER)

    def expire(self, t: float) -> list[Dropped | Fault]:
        if not self._scoring:
            self.deadline = NEVER
            return [self._fault(True, "stays blocked. Take out whatever is in it")]
        self._scoring, self._scored_at, self.deadline = False, t, t + _STUCK_S
        return [Dropped(self._hole.points)]

    def _wait(self, until: float) -> list[Fault]:
        """The table announces the end of a fault only if it had begun."""
        self.deadline = until
        return [self._fault(False, "is clear again")] if until == NEVER else []

    def _fault(self, active: bool, words: str) -> Fault:
        pin, points = self._hole.pin, self._hole.points
        return Fault("hole_blocked", pin, active, f"The {points} hole ({pin}) {words}.")
