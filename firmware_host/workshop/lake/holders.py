"""The room that a beam takes, seen from above. The planner and the printed frame both use this.

     holder     tube                    path                    tube     holder
    +------+                                                            +------+
    |      |==========- - - - - - - - - - - - - - - - - - - - ==========|      |
    +------+                                                            +------+
           ^ from_mm: the emitter's lens     to_mm: the receiver's lens ^

The part is Adafruit's 2168 break-beam. Each half is listed as 20 x 10 x 8 mm; it stands on end,
with its lens taken to be in the 20 x 10 face.
"""

import math
import operator
from collections.abc import Iterable
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, Self

from firmware_host.table.lake import Beam, Lake

BODY_WIDTH_MM = 10.0
BODY_DEPTH_MM = 8.0
BODY_HEIGHT_MM = 20.0
HOLDER_WIDTH_MM = 13.0
"""Across the beam: the body, with 0.3 mm of play and a 1.2 mm wall on each side."""
HOLDER_DEPTH_MM = 11.0
"""Behind the beam's end point."""
TUBE_LENGTH_MM = 40.0
"""In front of the beam's end point."""
TUBE_WIDTH_MM = 7.0
BORE_MM = 4.0
"""The tube's inside, and so the width of the path that must stay clear."""
RANGE_MM = 500.0
CONE_DEGREES = 10.0
"""The part is listed with a 10 degree angle. To be safe, that is allowed on each side."""
BORED_RANGE_MM = 410.0
"""What the tubes' bore is reckoned to leave of that range."""
FEW_BEAMS = 8
"""A lake with at most this many beams can be built with holders of folded card."""
FOOT_RADIUS_MM = 18.0
"""The room that a card holder takes, round its lens."""

_CONE_SLOPE = math.tan(math.radians(CONE_DEGREES))
_RAMP_LENGTH_MM = 4000.0

Value = Any
"""A number, or a numpy array of them. Points are complex: x + yj.

The tests below use nothing but operators, so the planner can run them on every candidate at once.
"""


class Box(NamedTuple):
    """A rectangle whose length lies along the unit vector `along`."""

    centre: Value
    along: Value
    length: Value
    width: Value

    def overlaps(self, other: Self, margin: float = 0) -> Value:
        return self._spans(other, margin) & other._spans(self, margin)

    def within(self, distance: float, point: Value) -> Value:
        """The point is less than this distance from the box."""
        seen = (point - self.centre) * self.along.conjugate()
        beyond, beside = abs(seen.real) - self.length / 2, abs(seen.imag) - self.width / 2
        return (beyond * (beyond > 0)) ** 2 + (beside * (beside > 0)) ** 2 < distance**2

    @property
    def corners(self) -> list[complex]:
        signs = ((1, 1), (-1, 1), (-1, -1), (1, -1))
        return [
            self.centre + self.along * complex(x * self.length, y * self.width) / 2
            for x, y in signs
        ]

    def _spans(self, other: Self, margin: float) -> Value:
        """Neither of this box's own axes separates the two."""
        apart = 2 * (other.centre - self.centre) * self.along.conjugate()
        turn = other.along * self.along.conjugate()
        cos, sin = abs(turn.real), abs(turn.imag)
        length = self.length + other.length * cos + other.width * sin + 2 * margin
        width = self.width + other.length * sin + other.width * cos + 2 * margin
        return (abs(apart.real) < length) & (abs(apart.imag) < width)


class Footprint:
    """A beam's light path, and the solid parts at its two ends."""

    def __init__(self, emitter: Value, receiver: Value) -> None:
        self.emitter, self.receiver = emitter, receiver
        self.length = abs(receiver - emitter)
        self.along = (receiver - emitter) / self.length
        self.path = Box((emitter + receiver) / 2, self.along, self.length, BORE_MM)
        ends = ((emitter, self.along), (receiver, -self.along))
        self.holders = [
            Box(lens - aim * HOLDER_DEPTH_MM / 2, aim, HOLDER_DEPTH_MM, HOLDER_WIDTH_MM)
            for lens, aim in ends
        ]
        self.tubes = [
            Box(lens + aim * TUBE_LENGTH_MM / 2, aim, TUBE_LENGTH_MM, TUBE_WIDTH_MM)
            for lens, aim in ends
        ]
        self.solids = self.holders + self.tubes

    @classmethod
    def of(cls, beam: Beam) -> Self:
        return cls(complex(*beam.from_mm), complex(*beam.to_mm))

    def touches(self, box: Box, margin: float = 0) -> Value:
        """The path, a tube or a holder lies over the box."""
        return _any(box.overlaps(part, margin) for part in (self.path, *self.solids))

    def collides(self, other: Self, margin: float = 0) -> Value:
        """A solid part of either beam is in the way of the other's parts or light."""
        in_our_way = _any(self.touches(solid, margin) for solid in other.solids)
        return in_our_way | _any(other.path.overlaps(solid, margin) for solid in self.solids)

    def stands_on(self, box: Box, margin: float = 0) -> Value:
        """The foot of a card holder at either end lies over the box."""
        lenses = (self.emitter, self.receiver)
        return _any(box.within(FOOT_RADIUS_MM + margin, lens) for lens in lenses)

    def crowds(self, other: Self, margin: float = 0) -> Value:
        """With card holders, a foot of either beam is on one of the other's, or in its light."""
        feet = product((self.emitter, self.receiver), (other.emitter, other.receiver))
        overlap = _any(abs(ours - theirs) < 2 * FOOT_RADIUS_MM + margin for ours, theirs in feet)
        return overlap | self.stands_on(other.path, margin) | other.stands_on(self.path, margin)

    def dazzles(self, other: Self, margin: float = 0) -> Value:
        """This beam's emitter and the other's receiver lie in each other's cones."""
        ray = other.receiver - self.emitter
        return _in_cone(ray, self.along, margin) & _in_cone(ray, other.along, margin)


def ramp(lake: Lake) -> Box:
    """The river's ramp, from the shore outwards along -x. Nothing may stand or shine over it.

    So a turtle that overlaps the shore there by less than about 2.5 mm breaks no beam.
    """
    centre = lake.mouth_mm - _RAMP_LENGTH_MM / 2
    return Box(complex(centre), complex(1), _RAMP_LENGTH_MM, lake.ramp_width_mm)


def apron_radius(lake: Lake) -> float:
    """One turtle beyond the furthest point of the shore."""
    return lake.radius_mm + lake.turtle_diameter_mm


def open_radius(lake: Lake) -> float:
    """The planner keeps this circle bare, so that a turtle can rest one turtle past the shore."""
    return lake.radius_mm + 1.5 * lake.turtle_diameter_mm


def reach(lake: Lake) -> float:
    """How far the lake and its holders extend from its centre."""
    holders = (holder for beam in lake.beams for holder in Footprint.of(beam).holders)
    corners = (abs(corner) for holder in holders for corner in holder.corners)
    return max([open_radius(lake), *corners])


def _in_cone(ray: Value, axis: Value, margin: float) -> Value:
    seen = ray * axis.conjugate()
    return abs(seen.imag) < seen.real * _CONE_SLOPE + margin


def _any(tests: Iterable[Value]) -> Value:
    return reduce(operator.or_, tests)
