"""How a flicked turtle slides. The published accuracy and the planner both rest on this model.

It shares no code with the judge. Every figure is an assumption about a wooden disc on printed
card, and none is a measurement. Lengths are millimetres, times are seconds, and points are x + yj.

- A flick starts anywhere across the ramp. Its heading has a standard deviation of 8 degrees, and
  its curl one of 4 degrees in 100 mm. A hard one leaves the river at 1 to 2 m/s.
- Friction is from 0.16 to 0.38, depending on the table. It varies by 10% between flicks and by 10%
  across the board, and there is some drag on top.
- The far rim of the sunken centre catches a turtle that is slower than 0.2 to 1.3 m/s, depending
  on the table, and slows a faster one. Above 1.05 m/s it mostly throws the turtle aside, by 70 to
  145 degrees.
- A wall, where there is one, stands a little over a turtle beyond the far half of the shore.
"""

import cmath
import math
from random import Random
from typing import NamedTuple, Self

from firmware_host.table.lake import Lake
from firmware_host.workshop.lake.zones import hollow_radius, middle

HARD_MM_S = (1000, 2000)
"""A hard flick's speed as it leaves the river."""
STEP_MM = 3.0
"""The most that a turtle moves between two moments of its path."""

_GRAVITY = 9810
_STEP_S = 0.005
_THROWING_MM_S = 1050
"""Any slower, and the hollow's rim cannot throw a turtle into the air."""


class Surface(NamedTuple):
    """What the turtle slides on, which differs from one copy of the game to the next."""

    slowing: float
    """The deceleration that friction gives."""
    drag: float
    """More deceleration, for each unit of speed."""
    grain: complex
    """Friction ripples across the board, by this many radians in a millimetre."""
    climb: float
    """The speed, square to the hollow's rim, that a turtle needs to climb out: 200 to 1,300."""
    throws: float
    """The chance that the rim throws a fast turtle aside."""
    wall: float
    """The radius of a low wall round the far half of the lake. Infinite if there is none."""

    @classmethod
    def random(cls, lake: Lake, chance: Random, walled: bool = False) -> Self:
        wall = lake.radius_mm + lake.turtle_diameter_mm * chance.uniform(1.1, 1.5)
        return cls(
            slowing=_GRAVITY * chance.uniform(0.16, 0.38),
            drag=chance.uniform(0, 0.8),
            grain=cmath.rect(math.tau / chance.uniform(120, 400), chance.uniform(0, math.tau)),
            climb=200 * 6.5 ** chance.random(),
            throws=chance.uniform(0.5, 1),
            wall=wall if walled else math.inf,
        )


class Moment(NamedTuple):
    t: float
    """Since the turtle's front left the river."""
    at: complex
    velocity: complex


class Slide(NamedTuple):
    path: list[Moment]
    """From the river's mouth until the turtle stops, or leaves the table."""
    knocks: list[int]
    """The moments of the path at which the hollow's rim or the wall changed its course."""

    @property
    def rest(self) -> complex:
        return self.path[-1].at


def flick(lake: Lake, surface: Surface, chance: Random, hard: bool) -> Slide:
    """One flick that leaves the river.

    On a flat board, gentle ones would stop evenly from the near shore to a turtle past the far one.
    """
    turtle = lake.turtle_diameter_mm
    slowing = surface.slowing * chance.lognormvariate(0, 0.1)
    if hard:
        speed = chance.uniform(*HARD_MM_S)
    else:
        distance = chance.uniform(0, lake.radius_mm - lake.mouth_mm + 2 * turtle)
        speed = math.sqrt(2 * slowing * distance) + 2 / 3 * surface.drag * distance
    lane = max(0.0, lake.ramp_width_mm - turtle) / 2
    start = complex(lake.mouth_mm - turtle / 2, chance.uniform(-lane, lane))
    velocity = cmath.rect(speed, chance.gauss(0, math.radians(8)))
    return _slide(lake, surface._replace(slowing=slowing), Moment(0, start, velocity), chance)


def _slide(lake: Lake, surface: Surface, start: Moment, chance: Random) -> Slide:
    curl = chance.gauss(0, math.radians(4) / 100)
    centre, hollow = middle(lake), hollow_radius(lake)
    wall = surface.wall - lake.turtle_diameter_mm / 2
    off_the_table = lake.radius_mm + 6 * lake.turtle_diameter_mm
    (t, at, velocity), path, knocks, sunk = start, [start], [], False
    while (speed := abs(velocity)) > 1e-6 and abs(at) < off_the_table:
        ripple = 1 + 0.1 * math.sin((at * surface.grain).real + surface.slowing)
        slowing = surface.slowing * ripple + surface.drag * speed
        step = min(_STEP_S, STEP_MM / speed, speed / slowing)
        after = velocity * cmath.rect(1 - slowing * step / speed, curl * speed * step)
        t, at, velocity = t + step, at + (velocity + after) / 2 * step, after
        out = at - centre
        if abs(out) < hollow:
            sunk = True
        elif sunk and _along(velocity, out) > 0:
            velocity, sunk = _meet_rim(surface, velocity, out / abs(out), chance)
            knocks.append(len(path))
        elif abs(at) > wall and at.real > 0 and _along(velocity, at) > 0:
            velocity = _rebound(velocity, at / abs(at), chance.uniform(0.3, 0.7))
            knocks.append(len(path))
        path.append(Moment(t, at, velocity))
    return Slide(path, knocks)


def _meet_rim(
    surface: Surface, velocity: complex, out: complex, luck: Random
) -> tuple[complex, bool]:
    """The turtle is thrown, caught or slowed: its new velocity, and whether it is still sunk."""
    outwards, climb = _along(velocity, out), surface.climb * luck.uniform(0.8, 1.2)
    if abs(velocity) > max(climb, _THROWING_MM_S) and luck.random() < surface.throws:
        turn = luck.choice((-1, 1)) * math.radians(luck.uniform(70, 145))
        return velocity * cmath.rect(luck.uniform(0.2, 0.6), turn), False
    if outwards < climb:
        return _rebound(velocity, out, luck.uniform(0.1, 0.4)), True
    return velocity - out * (outwards - math.sqrt(outwards**2 - 0.7 * climb**2)), False


def _rebound(velocity: complex, out: complex, bounce: float) -> complex:
    seen = velocity / out
    return complex(-bounce * seen.real, 0.85 * seen.imag) * out


def _along(vector: complex, direction: complex) -> float:
    return (vector * direction.conjugate()).real / abs(direction)
