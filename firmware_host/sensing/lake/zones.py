"""Which zone a turtle is in, by the place of its middle or by zone sensors. Points are x + yj."""

from typing import NamedTuple

from firmware_host.moves import Zone
from firmware_host.table.lake import Lake, Point, Zones


class Margin(NamedTuple):
    """How far a turtle is from touching a zone, and the direction in which that grows."""

    mm: float
    outwards: complex


def zone_at(lake: Lake, at: Point) -> Zone:
    """The best zone that a turtle resting here touches."""
    if centre_margin(lake, complex(*at)).mm <= 0:
        return "centre"
    return "edge" if shore_margin(lake, complex(*at)).mm <= 0 else "miss"


def centre_margin(lake: Lake, at: complex) -> Margin:
    reach = (lake.centre_diameter_mm + lake.turtle_diameter_mm) / 2
    return _beyond(at - complex(*lake.centre_at_mm), reach)


def shore_margin(lake: Lake, at: complex) -> Margin:
    turtle = lake.turtle_diameter_mm / 2
    if not lake.outline_mm:
        return _beyond(at, lake.lake_diameter_mm / 2 + turtle)
    away = min((at - nearest_on(a, b, at) for a, b in lake.shore), key=abs)
    if lake.outline_holds(at):
        return Margin(-abs(away) - turtle, -direction(away))
    return _beyond(away, turtle)


def nearest_on(start: complex, end: complex, to: complex) -> complex:
    """The point of a line segment that is nearest to another point."""
    return start + (end - start) * min(1.0, max(0.0, ((to - start) / (end - start)).real))


def direction(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _beyond(away: complex, reach: float) -> Margin:
    return Margin(abs(away) - reach, direction(away))


class ZoneMap:
    """Reads a pattern of zone sensors, in which bit `i` stands for `Lake.sensor_pins[i]`.

    Sensors in an `ignored` pattern tell nothing either way.
    """

    def __init__(self, zones: Zones) -> None:
        self.centre = (1 << len(zones.centre)) - 1
        self.edge = ((1 << len(zones.edge)) - 1) << len(zones.centre)

    def best(self, active: int) -> int:
        """The sensors that decide the call: those of the best zone that has any active."""
        return active & self.centre or active

    def zone(self, active: int) -> Zone:
        return "centre" if active & self.centre else "edge" if active else "miss"

    def could_be_turtle(self, blocked: int, ignored: int) -> bool:
        """A turtle can lie across a zone line, but seldom reaches a second edge sensor as well."""
        active = blocked & ~ignored
        return not active & self.centre or (active & self.edge).bit_count() < 2

    could_touch_the_lake = could_be_turtle
