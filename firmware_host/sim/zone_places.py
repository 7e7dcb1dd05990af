"""Where zone sensors are assumed to be, which a table file does not say. docs/zones.md advises it.

Lengths are millimetres, as in the table file.
"""

import cmath
import math
from itertools import count

from firmware_host.sim.shore import ashore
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
