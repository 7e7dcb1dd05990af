"""What every sensor has in common.

Gives one sensor its edges and its timers in order, and only as far as its input is complete.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter

from firmware_host.events import Fault
from firmware_host.moves import Move

NEVER = math.inf

Signal = Move | Fault
Signals = Sequence[Signal]


class Sensor(ABC):
    """Turns some pins' edges into signals. It is given edges and expiries in order of time.

    A pin is `active` when it is pressed or blocked, whatever voltage that takes.
    """

    deadline = NEVER
    """When `expire` wants to be called, if no edge comes first."""

    def __init__(self, pins: Collection[str]) -> None:
        self.pins = pins

    @abstractmethod
    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        """Start from these levels. How they came about is unknown."""

    @abstractmethod
    def edge(self, t: float, pin: str, active: bool) -> Signals: ...

    def expire(self, t: float) -> Signals:
        return ()

    def interrupt(self) -> Signals:
        """The input has stopped. Nothing more comes until the next `sync`."""
        self.deadline = NEVER
        return ()


class NodeFeed:
    """For a sensor with pins on nodes, whose edges arrive after they happened, or never.

    Its edges wait until every one of those nodes has reported up to them, and so do its timers:
    silence from a cut link is not a turtle at rest.
    """

    def __init__(self, sensor: Sensor, nodes: Collection[str]) -> None:
        self.sensor = sensor
        self.nodes = nodes
        self.live = False
        self._waiting: list[tuple[float, str, bool]] = []

    def add(self, t: float, pin: str, active: bool) -> None:
        if self.live:
            self._waiting.append((t, pin, active))

    def run(self, until: float) -> list[Signal]:
        if not self._waiting and self.sensor.deadline > until:
            return []
        signals: list[Signal] = []
        self._waiting.sort(key=itemgetter(0))
        while self._waiting and self._waiting[0][0] <= until:
            t, pin, active = self._waiting.pop(0)
            signals += self._expire(t)
            signals += self.sensor.edge(t, pin, active)
        return signals + self._expire(until)

    def sync(self, t: float, active: Mapping[str, bool]) -> list[Signal]:
        signals = [*self.interrupt(), *self.sensor.sync(t, active)]
        self.live = True
        return signals

    def interrupt(self) -> list[Signal]:
        was_live, self.live, self._waiting = self.live, False, []
        return [*self.sensor.interrupt()] if was_live else []

    def _expire(self, until: float) -> list[Signal]:
        signals: list[Signal] = []
        while self.sensor.deadline <= until:
            signals += self.sensor.expire(self.sensor.deadline)
        return signals
