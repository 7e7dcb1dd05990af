"""Beams that lie where the drawing of zone sensors puts them, as the drawer table's do."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from firmware_host.sim.lake_sensors import zone_beams
from firmware_host.table.lake import Beam, Lake, Zones
from firmware_host.table.pins import Pin

Place = tuple[str, int]
"""A zone, and the number of a sensor in it. Odd edge sensors are on the river's side."""


def placed_beams(lake: Lake, pins: Mapping[Place, Pin]) -> tuple[Beam, ...]:
    """A beam at each of these places. A place that is left empty moves no other beam."""

    def sensors(zone: str, least: int) -> tuple[Pin, ...]:
        last = max([least, *(number for its_zone, number in pins if its_zone == zone)])
        return tuple(Pin(f"{zone} {number}") for number in range(1, last + 1))

    zones = Zones(sensors("centre", 1), sensors("edge", 2))
    drawn = {it.pin: it for it in zone_beams(replace(lake, zones=zones, zone_sensors="beam"))}
    return tuple(
        replace(drawn[Pin(f"{zone} {number}")], pin=pin) for (zone, number), pin in pins.items()
    )


def places_of(lake: Lake) -> dict[Place, Pin]:
    """The place and pin of each beam, in order. Empty unless they all lie as drawn."""
    places, seen = {}, Counter[str]()
    for beam in lake.beams:
        offset = beam.from_mm[0] - lake.centre_at_mm[0]
        side = "far" if offset > 0 else "near"
        side = "centre" if abs(offset) <= lake.centre_diameter_mm / 2 else side
        seen[side] += 1
        number = {"centre": seen[side], "near": 2 * seen[side] - 1, "far": 2 * seen[side]}[side]
        places["centre" if side == "centre" else "edge", number] = beam.pin
    return places if placed_beams(lake, places) == lake.beams else {}


def resized(lake: Lake, **sizes: object) -> Lake:
    """The lake with other sizes. Beams that lie as drawn move to suit, and any others stay."""
    new = replace(lake, **sizes)
    return replace(new, beams=placed_beams(new, places_of(lake)) or lake.beams)
