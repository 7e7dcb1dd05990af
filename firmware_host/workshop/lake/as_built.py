"""A lake's sensors as somebody might really build them, and the edges that they report.

Every figure is an assumption. Each lens is out of place with a standard deviation of 1 mm along
each axis, and each side of a beam's shadow with one of 0.9 mm. For the figure called "4 mm off",
those are 4 mm and 1.9 mm. Each sensor lags by 0.2 to 2.5 ms, differently for breaking and clearing.
"""

import cmath
import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from firmware_host.table.lake import Beam, Lake
from firmware_host.workshop.lake.flicks import STEP_MM, Slide
from firmware_host.workshop.lake.zones import distance_to_segment

_RIVER_MM = 250
"""From the river beam to the river's mouth."""
_LAG_S = (0.0002, 0.0025)
_HAND_STEPS = 12


class Edge(NamedTuple):
    t: float
    pin: str
    blocked: bool


class _Sensor:
    """One beam, with its own errors of place, of shadow and of timing."""

    def __init__(self, beam: Beam, error_mm: float, chance: Random) -> None:
        self.pin = beam.pin
        self.emitter, self.receiver = (
            complex(*(each + chance.gauss(0, error_mm) for each in end))
            for end in (beam.from_mm, beam.to_mm)
        )
        self._wider = chance.gauss(0, 0.6 + error_mm / 3)
        self._lags = [chance.uniform(*_LAG_S) for _ in range(2)]

    def gap(self, at: complex, radius: float) -> float:
        """How far a disc is from breaking the beam. It is negative while the beam is broken."""
        return distance_to_segment(at, self.emitter, self.receiver) - radius - self._wider

    def edge(self, t: float, blocked: bool) -> Edge:
        return Edge(t + self._lags[blocked], self.pin, blocked)

    def watch(self, slide: Slide, radius: float) -> Iterator[Edge]:
        path, index = slide.path, 0
        gap = self.gap(path[0].at, radius)
        if gap < 0:  # It broke while the turtle was still on the river.
            yield self.edge(gap / max(abs(path[0].velocity), 100), True)
        # No edge can come until the turtle has covered the gap, so those moments are skipped.
        while (index := index + max(1, int(abs(gap) / STEP_MM))) < len(path):
            before, gap = gap, self.gap(path[index].at, radius)
            if (before < 0) != (gap < 0):
                t, later = path[index - 1].t, path[index].t
                yield self.edge(t + (later - t) * before / (before - gap), gap < 0)


class AsBuilt:
    """`error_mm` is the standard deviation of each lens's place, along each axis."""

    def __init__(self, lake: Lake, error_mm: float, chance: Random) -> None:
        self._river, self._turtle = lake.river, lake.turtle_diameter_mm / 2
        self._sensors = [_Sensor(beam, error_mm, chance) for beam in lake.beams]

    def nudge_lake(self, by: complex) -> None:
        """From now on, the lake and its river lie this far from their place among the beams."""
        for sensor in self._sensors:
            sensor.emitter -= by
            sensor.receiver -= by

    def cut_wire(self, beam: int) -> None:
        """From now on, this beam reads clear."""
        del self._sensors[beam]

    def flick(self, slide: Slide) -> list[Edge]:
        """A slide's edges, in order. The river beam's come before the slide's own time starts."""
        edges = [edge for sensor in self._sensors for edge in sensor.watch(slide, self._turtle)]
        if self._river:
            # The river slopes, so even a turtle that barely leaves it was brisk at the top.
            speed = math.hypot(abs(slide.path[0].velocity), 700)
            edges.append(Edge(-(_RIVER_MM + self._turtle) / speed, self._river, True))
            edges.append(Edge(-(_RIVER_MM - self._turtle) / speed, self._river, False))
        return sorted(edges)

    def fetch(self, rest: complex, chance: Random) -> list[Edge]:
        """The edges as a hand reaches in from one side, closes on the turtle and lifts it out."""
        hand, reaching = chance.uniform(25, 45), chance.uniform(0.15, 0.5)
        side = cmath.rect(chance.uniform(30, 150), chance.uniform(0, math.tau))
        lifted = reaching + chance.uniform(0.1, 0.6)
        edges = []
        for sensor in self._sensors:
            blocked = by_turtle = sensor.gap(rest, self._turtle) < 0
            for step in range(_HAND_STEPS + 1):
                done = step / _HAND_STEPS
                if blocked != (by_turtle or sensor.gap(rest + side * (1 - done), hand) < 0):
                    blocked = not blocked
                    edges.append(sensor.edge(reaching * done + chance.uniform(0, 0.008), blocked))
            if blocked:
                edges.append(sensor.edge(lifted + chance.uniform(0, 0.04), False))
        return sorted(edges)
