"""Single beams that things pass through: the one across the river, and the finish line's."""

from collections.abc import Collection, Mapping

from firmware_host.events import Fault
from firmware_host.moves import FinishCrossed, Move, ShellMoved
from firmware_host.sensing.health import BeamHealth
from firmware_host.sensing.sensor import NEVER, Sensor, Signal, Signals
from firmware_host.table.pins import Pin
from firmware_host.table.schema import Table

BRIEF_S = 0.045
"""Hands are slower, and a turtle that passes the river beam so quickly should reach the lake."""
_LONG_S = 0.5
"""A longer break is no sign of a loose wire, and nor is one that follows another so closely."""
_STUCK_S = 60.0
SNAIL_S = 0.03
"""The least time that a snail takes to pass through a beam."""
_ROLLING_S = 0.3
_ABOUT_TO_ROLL_S = 0.15
"""A nose that starts a hair from the finish breaks the beam before the shell's first count."""

_FINGER_S = 0.1
"""Breaks this close together are one: a hand's fingers, or a finger that follows through."""
_FASTEST_MM_S = 5000
"""No flick is faster, so a break too short for a turtle at this speed is a blip in the wire."""


class Broken(Move, frozen=True):
    since: float


class Restored(Move, frozen=True):
    """The break is over, or can no longer be believed."""


class Gate(Sensor):
    """Reports each break of a healthy beam that lasts at least `shortest_s`."""

    def __init__(self, health: BeamHealth, shortest_s: float) -> None:
        super().__init__((health.pin,))
        self.blocked = False
        self.since = 0.0
        """When the beam last changed."""
        self._health = health
        self._shortest_s = shortest_s
        self._cleared = -NEVER
        self._reported = False

    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        self.blocked, self.since, self._reported = active[self._health.pin], t, False
        return self._settle([*self._health.sync(self.blocked)])

    def edge(self, t: float, pin: str, active: bool) -> Signals:
        if active == self.blocked:
            return ()
        signals: list[Signal] = [Restored()] if self._reported else []
        signals += self._health.edge(t)
        if not active:
            lasted, alone = t - self.since, self.since - self._cleared >= _LONG_S
            if alone and lasted < _LONG_S:
                signals += self._health.broke(2 if lasted <= BRIEF_S else 1)
            self._cleared = t
        self.blocked, self.since, self._reported = active, t, False
        return self._settle(signals)

    def expire(self, t: float) -> Signals:
        if self._health.fault:
            return self._settle([*self._health.expire(t), *self._health.sync(self.blocked)])
        if self._reported:
            return self._settle([*self._health.report("beam_stuck")])
        self._reported = True
        return self._settle([Broken(self.since)])

    def explain(self) -> Signals:
        """Allow for the breaks that come with a flick or a turn."""
        faults = self._health.explain()
        return self._settle([*faults, *self._health.sync(self.blocked)]) if faults else ()

    def missed(self) -> Signals:
        """Name the beam, which something has gone through unseen."""
        return () if self._health.fault else self._settle([*self._health.report("beam_silent")])

    def _settle(self, signals: Signals) -> Signals:
        if self.blocked and not self._health.fault:
            self.deadline = self.since + (_STUCK_S if self._reported else self._shortest_s)
        else:
            self.deadline = self._health.deadline
        return signals


class FinishLine:
    """Says which snails were rolling forward as the finish beam broke.

    A hand, or a snail that is parked in the beam, crosses nothing. Times here are times of arrival,
    because the beam and each snail may be on different nodes.
    """

    def __init__(self) -> None:
        self._rolled: dict[str, float] = {}
        self._broke = -NEVER
        self._crossed: set[str] = set()

    def broken(self, t: float) -> list[Move]:
        rolling = [colour for colour, when in self._rolled.items() if t - when <= _ROLLING_S]
        self._broke, self._crossed = t, set(rolling)
        return [FinishCrossed(colour) for colour in rolling]

    def restored(self) -> None:
        self._broke = -NEVER

    def rolled(self, t: float, move: ShellMoved) -> list[Move]:
        self._rolled[move.colour] = t if move.travel > 0 else -NEVER
        just_broke = t - self._broke <= _ABOUT_TO_ROLL_S
        if just_broke and move.travel > 0 and move.colour not in self._crossed:
            self._crossed.add(move.colour)
            return [FinishCrossed(move.colour)]
        return []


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
