"""The turtle, sliding with friction down the river and across the beams, and the hands near it."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from firmware_host.moves import Zone
from firmware_host.sensing.lake.zones import zone_at
from firmware_host.sim.lake_sensors import BreakBeam, sensors_of
from firmware_host.sim.river import River, run_kept, well_inside_edge
from firmware_host.sim.script import Script
from firmware_host.sim.wiring import Wiring
from firmware_host.table import Table
from firmware_host.table.lake import Beam, Point

FRICTION_MM_S2 = 1700
"""A slippery table's, so that there is time to watch."""
_UNEVEN = 0.1
"""How far one flick's friction may be from the table's."""
HAND_MM = 35


class Glide(Struct, frozen=True):
    """The turtle takes this long to slide along this path, and rests at its end."""

    path: Annotated[Sequence[Point], Meta(min_length=1)]
    seconds: float


class Lake:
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
            self._sensors.append(BreakBeam(Beam(lake.river, (line, -40), (line, 40))))

    @property
    def zone(self) -> Zone | None:
        return zone_at(self._lake, self.turtle) if self.turtle else None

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
            return self._edge.real, self._edge.imag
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
        left = _seconds_left(path, friction, 0)
        self.glide = Glide(path, left)
        for along, pin, blocked in sorted(self._crossings(path)):
            then = _seconds_left(path, friction, along)
            yield left - then
            left = then
            self._wiring.set(pin, blocked)
        yield left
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
                self._cover((rest, self._radius), (hand, HAND_MM), river=False)
                yield 0.07
            yield self._random.uniform(0.1, 0.7)
        self.clear()

    def hand_over_river(self, seconds: float = 0.7) -> Script:
        if self._lake.river:
            self._wiring.set(self._lake.river, True)
            yield seconds
            self._wiring.set(self._lake.river, False)

    def hand_in_lake(self, at: Point, seconds: float = 0.7) -> Script:
        resting = [(self.turtle, self._radius)] if self.turtle else []
        self._cover((at, HAND_MM), *resting, river=False)
        yield seconds
        self._cover(*resting)

    def clear(self) -> None:
        self.turtle = self.glide = None
        self._cover()

    @cached_property
    def _edge(self) -> complex:
        return well_inside_edge(self._lake)

    def _cover(self, *discs: tuple[Point, float], river: bool = True) -> None:
        for sensor in self._sensors if river else self._in_the_lake:
            self._wiring.set(sensor.pin, any(sensor.sees(at, radius) for at, radius in discs))

    def _crossings(self, path: Sequence[Point]) -> Iterator[tuple[float, str, bool]]:
        """How far along the path each sensor is entered and left."""
        for sensor in self._sensors:
            gone, inside = 0.0, sensor.sees(path[0], self._radius)
            for start, end in pairwise(path):
                enter, leave = sensor.seen_part(self._radius, start, end)
                leg = math.dist(start, end)
                if inside and not enter <= 0 < leave:
                    inside = False
                    yield gone, sensor.pin, False
                if enter < leave:
                    if not inside:
                        yield gone + enter * leg, sensor.pin, True
                    if not (inside := leave >= 1):
                        yield gone + leave * leg, sensor.pin, False
                gone += leg


def _seconds_left(path: Sequence[Point], friction: float, along: float) -> float:
    """How much longer a turtle slides, once it is this far along. It works back from the stop."""
    legs = [complex(*end) - complex(*start) for start, end in pairwise(path) if start != end]
    to_go = sum(map(abs, legs)) - along
    seconds, speed, after = 0.0, 0.0, None
    for leg in reversed(legs):
        if to_go <= 0:
            break
        slowest = speed / math.sqrt(run_kept(leg, after)) if after else 0
        speed = math.sqrt(slowest**2 + 2 * friction * min(abs(leg), to_go))
        seconds += (speed - slowest) / friction
        to_go, after = to_go - abs(leg), leg
    return seconds
