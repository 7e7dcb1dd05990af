"""Draws shapes on a square grid. A drawing is one big integer, with a bit for each point.

A table draws some dozens of these as it starts, so each is drawn a whole edge at a time: a shape is
all that lies right of its left edge and left of its right edge.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from firmware_host.table.lake import Point

_STEPS = 320
_ROW_BYTES = _STEPS // 8
_FIRST_POINTS = [((1 << count) - 1).to_bytes(_ROW_BYTES, "little") for count in range(_STEPS + 1)]
"""A row with its first so many points set."""


class Grid:
    """Reaches so many millimetres each way from the middle of the lake."""

    def __init__(self, reach: float) -> None:
        step = 2 * reach / _STEPS
        self._marks = [(index + 0.5) * step - reach for index in range(_STEPS)]

    def disc(self, centre: Point, radius: float) -> int:
        return self.capsule(centre, centre, radius)

    def capsule(self, start: Point, end: Point, radius: float) -> int:
        """All points within `radius` of a line: a disc at each end, and two straight sides."""
        (ay, ax), (by, bx) = sorted((start[::-1], end[::-1]))
        first = bisect_left(self._marks, ay - radius)
        ys = self._marks[first : bisect_right(self._marks, by + radius)]
        scale = radius / (math.hypot(bx - ax, by - ay) or 1)
        slope = (bx - ax) / (by - ay) if ay != by else 0

        def edge(side: int) -> list[float]:
            nx, ny = side * (by - ay) * scale, side * (ax - bx) * scale
            low, high = bisect_left(ys, ay + ny), bisect_left(ys, by + ny)
            return [
                *(ax + side * math.sqrt(abs(radius**2 - (y - ay) ** 2)) for y in ys[:low]),
                *[ax + nx + (y - ay - ny) * slope for y in ys[low:high]],
                *(bx + side * math.sqrt(abs(radius**2 - (y - by) ** 2)) for y in ys[high:]),
            ]

        return self._left_of(edge(1), first) & ~self._left_of(edge(-1), first)

    def side(self, start: Point, end: Point, of: Point) -> int:
        """All points that are on the same side of an endless line as `of`."""
        (ax, ay), (bx, by) = start, end
        if ay == by:
            return self._left_of(
                math.inf if (y - ay) * (of[1] - ay) >= 0 else -math.inf for y in self._marks
            )
        slope = (bx - ax) / (by - ay)
        left = self._left_of([ax + (y - ay) * slope for y in self._marks])
        return left if of[0] < ax + (of[1] - ay) * slope else left ^ ((1 << _STEPS**2) - 1)

    def left_of(self, start: Point, end: Point) -> int:
        """All points that are level with some part of a line, and to its left."""
        (ay, ax), (by, bx) = sorted((start[::-1], end[::-1]))
        first = bisect_left(self._marks, ay)
        ys = self._marks[first : bisect_left(self._marks, by)]
        return self._left_of([ax + (bx - ax) * (y - ay) / (by - ay) for y in ys], first)

    def strokes(self, places: int) -> list[tuple[float, float, float]]:
        """A drawing as level strokes `(y, left x, right x)`."""
        strokes = []
        for row in range(_STEPS):
            bits = places >> (row * _STEPS) & ((1 << _STEPS) - 1)
            while bits:
                lowest = bits & -bits
                run = bits & ~(bits + lowest)
                columns = (row, lowest.bit_length() - 1, run.bit_length() - 1)
                y, left, right = (round(self._marks[index], 1) for index in columns)
                strokes.append((y, left, right))
                bits ^= run
        return strokes

    def _left_of(self, xs: Iterable[float], first_row: int = 0) -> int:
        """The points up to each x, in one row after another."""
        marks = self._marks
        rows = b"".join([_FIRST_POINTS[bisect_right(marks, x)] for x in xs])
        return int.from_bytes(rows, "little") << first_row * _STEPS
