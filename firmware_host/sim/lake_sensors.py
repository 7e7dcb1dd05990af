"""What each simulated sensor at the lake can see of a disc, such as the turtle or a hand.

Where zone sensors are assumed to be, which a table file does not say. docs/zones.md advises it.

Lengths are millimetres, as in the table file.
"""

import cmath
import math
from itertools import count
from typing import NamedTuple

from firmware_host.sensing.lake.geometry import distance_to_beam
from firmware_host.sim.river import ashore
from firmware_host.table.lake import Beam, Lake, Point
from firmware_host.table.pins import Pin

SPOT_MM = 3.0
"""A reflective sensor sees a turtle only if that covers a circle of this radius over it."""

_TUBE_MM = 40
_INSHORE_MM = 5
"""No sensor is closer to the shore than this, which keeps a beam off the ramp."""
_FAN = math.radians(25)


def zone_beams(lake: Lake) -> list[Beam]:
    """Beams square across the turtle's way, centre ones first, if the sensors are beams.

    Edge beams go on the river's side and the far side by turns. Neighbours shine opposite ways.
    """
    if lake.zone_sensors != "beam":
        return []
    zones, turtle, (middle, y) = lake.zones, lake.turtle_diameter_mm, lake.centre_at_mm
    gaps = len(zones.centre) - 1
    pitch = min(turtle, lake.centre_diameter_mm / max(1, gaps))
    xs = {pin: middle + (n - gaps / 2) * pitch for n, pin in enumerate(zones.centre)}
    for side, pins in ((-1, zones.edge[::2]), (1, zones.edge[1::2])):
        inner, outer = _edge_span(lake, side)
        pitch = min(turtle, (outer - inner) / max(1, len(pins) - 1))
        xs |= {pin: middle + side * (inner + n * pitch) for n, pin in enumerate(pins)}
    xs = {pin: round(x, 2) for pin, x in xs.items()}  # They may be written to a table file.
    end = round(abs(y) + lake.radius_mm + 1.5 * turtle + _TUBE_MM, 2)
    ends = {pin: end * (-1) ** n for n, pin in enumerate(sorted(xs, key=xs.__getitem__))}
    return [Beam(pin, (xs[pin], y - ends[pin]), (xs[pin], y + ends[pin])) for pin in zones.sensors]


def zone_spots(lake: Lake) -> dict[Pin, Point]:
    """The hole over each reflective sensor, centre ones first, if the sensors are reflective.

    One is in the very middle. The first four edge sensors are in line with the river, where most
    turtles stop, and any more fan out from there.
    """
    if lake.zone_sensors != "reflective":
        return {}
    zones, middle = lake.zones, complex(*lake.centre_at_mm)
    ring = min(0.7 * lake.turtle_diameter_mm, lake.centre_diameter_mm / 2)
    around = len(zones.centre) - 1
    offsets = [0j, *(cmath.rect(-ring, math.tau * n / around) for n in range(around))]
    spots = dict(zip(zones.centre, offsets, strict=False))
    fan = min(_FAN, math.tau / max(1, len(zones.edge)))
    for n, pin in enumerate(zones.edge):
        step, (outwards, far) = n // 4, divmod(n % 4, 2)
        way = cmath.rect(1 if far else -1, step * fan * (-1) ** outwards)
        inner, outer = _edge_span(lake, way)
        spots[pin] = way * ((inner + outer) / 2 if step else outer if outwards else inner)
    return {pin: ((middle + at).real, (middle + at).imag) for pin, at in spots.items()}


def _edge_span(lake: Lake, way: complex) -> tuple[float, float]:
    """The least and greatest distance from the middle for an edge sensor in this direction.

    At the least, a turtle that it sees cannot be touching the centre, if the lake has the room.
    """
    middle = complex(*lake.centre_at_mm)
    shore = next(mm for mm in count() if ashore(lake, middle + way * mm) >= -1e-6)
    outer = max(1, shore - _INSHORE_MM)
    return min(lake.centre_diameter_mm / 2 + lake.turtle_diameter_mm, outer), outer


_NOWHERE = (1.0, 0.0)


class BreakBeam:
    def __init__(self, beam: Beam) -> None:
        self.pin: str = beam.pin
        self._beam = beam

    @property
    def middle(self) -> Point:
        (ax, ay), (bx, by) = self._beam.from_mm, self._beam.to_mm
        return (ax + bx) / 2, (ay + by) / 2

    def sees(self, at: Point, radius: float) -> bool:
        return distance_to_beam(self._beam, at) < radius

    def seen_part(self, radius: float, start: Point, end: Point) -> tuple[float, float]:
        """The part of a leg, from 0 to 1, in which a disc is in the beam."""
        beam = self._beam
        (ax, ay), length = beam.from_mm, math.dist(beam.from_mm, beam.to_mm)
        ux, uy = (beam.to_mm[0] - ax) / length, (beam.to_mm[1] - ay) / length
        enter, leave = 0.0, 1.0
        for dx, dy, low, high in ((ux, uy, 0, length), (-uy, ux, -radius, radius)):
            first, last = ((x - ax) * dx + (y - ay) * dy for x, y in (start, end))
            if first != last:
                near, far = sorted((side - first) / (last - first) for side in (low, high))
                enter, leave = max(enter, near), min(leave, far)
            elif not low < first < high:
                return _NOWHERE
        return enter, leave


class Spot(NamedTuple):
    """A reflective sensor, which looks up through a hole in the board."""

    pin: str
    middle: Point

    def sees(self, at: Point, radius: float) -> bool:
        return math.dist(at, self.middle) < radius - SPOT_MM

    def seen_part(self, radius: float, start: Point, end: Point) -> tuple[float, float]:
        """The part of a leg, from 0 to 1, in which a disc covers the hole."""
        if not (leg := complex(*end) - complex(*start)):
            return (0, 1) if self.sees(start, radius) else _NOWHERE
        hole = (complex(*self.middle) - complex(*start)) / leg
        reach = (radius - SPOT_MM) / abs(leg)
        if abs(hole.imag) >= reach:
            return _NOWHERE
        half = math.sqrt(reach**2 - hole.imag**2)
        return max(0.0, hole.real - half), min(1.0, hole.real + half)


def sensors_of(lake: Lake) -> list[BreakBeam | Spot]:
    """Whatever watches the water. The river beam is not among them."""
    beams = map(BreakBeam, (*lake.beams, *zone_beams(lake)))
    return [*beams, *(Spot(pin, at) for pin, at in zone_spots(lake).items())]
