"""The lake's shape, as the simulated world has it. Each point is x + yj, in millimetres."""

import math

from firmware_host.sensing.zones import nearest_on
from firmware_host.table.lake import Lake

_GRID_MM = 5
_ASIDE = 0.1
"""The room that a place gives up for each millimetre that it lies off the river's line."""


def ashore(lake: Lake, at: complex) -> float:
    """How far a point is from the water. In the water, it is negative."""
    if not lake.outline_mm:
        return abs(at) - lake.lake_diameter_mm / 2
    distance = min(abs(at - nearest_on(a, b, at)) for a, b in lake.shore)
    return -distance if lake.outline_holds(at) else distance


def well_inside_edge(lake: Lake) -> complex:
    """Where a turtle is furthest from both a centre and a miss. The far side wins a tie."""
    turtle, middle = lake.turtle_diameter_mm / 2, complex(*lake.centre_at_mm)

    def room(at: complex) -> float:
        from_centre = abs(at - middle) - lake.centre_diameter_mm / 2 - turtle
        return min(from_centre, turtle - ashore(lake, at)) - _ASIDE * abs(at.imag)

    steps = math.ceil((lake.radius_mm + turtle) / _GRID_MM)
    grid = [_GRID_MM * step for step in range(steps, -steps - 1, -1)]
    return max((complex(x, y) for x in grid for y in grid), key=room)
