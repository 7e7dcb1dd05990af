"""The simulated table's turtle and the hands near it, which break the lake's beams."""

import math
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from firmware_host.moves import Zone
from firmware_host.sim.lake_sensors import LakeSensor, sensors_of
from firmware_host.sim.physics import centre_gap, follow, shore_gap, true_zone
from firmware_host.sim.river import River
from firmware_host.sim.script import Script
from firmware_host.sim.wiring import Wiring
from firmware_host.table.lake import Point
from firmware_host.table.schema import Table

FRICTION_MM_S2 = 1700
"""A slippery table's, so that there is time to watch."""
_UNEVEN = 0.1
"""How far one flick's friction may be from the table's."""
_HAND_MM = 35
_GRID_MM = 5
_ASIDE = 0.1
"""The room that a place gives up for each millimetre that it lies off the river's line."""


class Glide(Struct, frozen=True):
    """The turtle takes this long to slide along this path, and rests at its end."""

    path: Annotated[Sequence[Point], Meta(min_length=1)]
    seconds: float


class Lake:
    """The river and the lake, with sensors that are exactly where they should be."""

    def __init__(self, table: Table, wiring: Wiring, random: Random) -> None:
        lake = self._lake = table.lake
        self._wiring = wiring
        self._random = random
        self._radius = lake.turtle_diameter_mm / 2
        self.river = River(lake)
        self.start = self.river.start
        self.mouth = self.river.mouth
        self.friction: float = FRICTION_MM_S2
        self.turtle: Point | None = None
        """Where it rests. None while it is sliding, or in somebody's hand."""
        self.glide: Glide | None = None
        """How it got there, or is getting there."""
        self._in_the_lake = sensors_of(lake)
        self._sensors = list(self._in_the_lake)
        if lake.river:
            line = self.start[0] + self._radius + 10
            self._sensors.append(LakeSensor(lake.river, line - 40j, line + 40j))

    @property
    def zone(self) -> Zone | None:
        return true_zone(self._lake, complex(*self.turtle)) if self.turtle else None

    def well_inside(self, zone: Zone) -> Point:
        """A place in this zone, which is on one of the zone's own sensors if it has any.

        A miss stops in the river if a beam there would see it, and otherwise overshoots.
        """
        zones = self._lake.zones
        if pins := {"centre": zones.centre, "edge": zones.edge}.get(zone):
            return next(each.middle for each in self._in_the_lake if each.pin == pins[-1])
        if zone == "centre":
            return self._lake.centre_at_mm
        if zone == "edge":
            return self._well_inside_edge
        if self._lake.river:
            return self.start[0] + 70, 0
        return self._lake.radius_mm + 3 * self._radius, 0

    def flick(self, rest: Point) -> Script:
        """Down the river and, unless it stops there, from its mouth straight to `rest`."""
        yield from self.slide(self.river.course_to(rest))

    def slide(self, path: Sequence[Point], friction: float | None = None) -> Script:
        """Along a path to stop at its end, slowing evenly and losing speed at each bounce.

        The friction is in mm/s², and by default is near this table's.
        """
        friction = friction or self.friction * self._random.uniform(1 - _UNEVEN, 1 + _UNEVEN)
        self.turtle = None
        self._cover((path[0], self._radius))
        slide, now = follow(path, friction), 0.0
        self.glide = Glide(path, slide.path[-1].t)
        edges = (edge for each in self._sensors for edge in each.watch(slide, self._radius))
        for t, pin, blocked in sorted(edges):
            yield t - now
            now = t
            self._wiring.set(pin, blocked)
        yield max(0.0, slide.path[-1].t - now)
        self.turtle = path[-1]
        self._cover((self.turtle, self._radius))

    def put(self, at: Point) -> None:
        self.turtle, self.glide = at, Glide([at], 0)
        self._cover((at, self._radius))

    def hold(self, glide: Glide) -> None:
        """Show the turtle at the end of this path, but above the beams, which must call nothing."""
        self.turtle, self.glide = glide.path[-1], glide
        self._cover()

    def fetch(self) -> Script:
        """A hand comes in over the shore, closes on the turtle and lifts it out."""
        if rest := self.turtle:
            angle = self._random.uniform(-2, 2)
            for away in range(120, -1, -30):
                hand = (rest[0] + away * math.cos(angle), rest[1] + away * math.sin(angle))
                self._cover((rest, self._radius), (hand, _HAND_MM), river=False)
                yield 0.07
            yield self._random.uniform(0.1, 0.7)
        self.clear()

    def hand_in_lake(self, at: Point, seconds: float = 0.7) -> Script:
        resting = [(self.turtle, self._radius)] if self.turtle else []
        self._cover((at, _HAND_MM), *resting, river=False)
        yield seconds
        self._cover(*resting)

    def clear(self) -> None:
        self.turtle = self.glide = None
        self._cover()

    @cached_property
    def _well_inside_edge(self) -> Point:
        """Where a turtle is furthest from both a centre and a miss. The far side wins a tie."""
        lake = self._lake

        def room(place: Point) -> float:
            at = complex(*place)
            return min(centre_gap(lake, at), -shore_gap(lake, at)) - _ASIDE * abs(at.imag)

        steps = math.ceil((lake.radius_mm + self._radius) / _GRID_MM)
        grid = [_GRID_MM * step for step in range(steps, -steps - 1, -1)]
        return max(((x, y) for x in grid for y in grid), key=room)

    def _cover(self, *discs: tuple[Point, float], river: bool = True) -> None:
        for sensor in self._sensors if river else self._in_the_lake:
            seen = any(sensor.gap(complex(*at), radius) < 0 for at, radius in discs)
            self._wiring.set(sensor.pin, seen)
