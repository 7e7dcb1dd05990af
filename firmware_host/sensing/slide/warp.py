"""Keeps what is learnt about the beams from warping the whole picture of the lake.

Slides look the same if every beam is shifted, turned or stretched together, so they cannot teach
that. On average, the beams are taken to be where the table file says. Only people's
corrections can mend such an error, or a game that lies off its outline, and by about a centimetre
at most. For the same reason, a few beams can seldom tell which one of them has moved.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from firmware_host.sensing.slide.gaussian import Matrix, Vector, dot, observe
from firmware_host.sensing.slide.learnt import BeamFlaw
from firmware_host.sensing.zones import direction
from firmware_host.table.lake import Lake

_UNIT_MM = 100.0
_FREEDOM_MM = 30.0
"""How big a warp may be. This is large beside building error, so nearly all of one is taken out."""
_BUILDING_MM = (2.0, 1.2)
"""How far a beam's own place and tilt are taken to be out."""
_PLAINLY_OUT = 2.0
"""In multiples of that."""


def unwarped(lake: Lake, flaws: Sequence[BeamFlaw]) -> tuple[BeamFlaw, ...]:
    """The flaws, less whatever a shift, turn or stretch of the whole lake would explain."""
    effects, weights = _effects_and_weights(lake)
    seen = [each for flaw in flaws for each in flaw.mean[:2]]
    sizes = [dot(row, seen) for row in weights]
    left = [each - dot(effect, sizes) for each, effect in zip(seen, effects, strict=True)]
    return tuple(
        BeamFlaw((left[2 * index], left[2 * index + 1], flaw.mean[2]), flaw.covariance)
        for index, flaw in enumerate(flaws)
    )


def out_of_place(lake: Lake, flaws: Sequence[BeamFlaw]) -> int | None:
    """The one beam that would explain the flaws if it had moved, where that is plain.

    Taking out the warp spreads one beam's error over the others, the more so the fewer they are.
    So each flaw is weighed against the share of its own error that it would have kept.
    """
    effects, weights = _effects_and_weights(lake)
    marks = [0.0] * len(flaws)
    for row, effect in enumerate(effects):
        beam, part = divmod(row, 2)
        kept = max(0.05, 1 - dot(effect, [each[row] for each in weights]))
        mark = abs(flaws[beam].mean[part]) / _BUILDING_MM[part] / math.sqrt(kept)
        marks[beam] = max(marks[beam], mark)
    second, worst = sorted([0.0, 0.0, *marks])[-2:]
    return marks.index(worst) if worst > max(_PLAINLY_OUT, 1.25 * second) else None


def _shapes(at: complex) -> tuple[complex, ...]:
    """How far each kind of warp moves a place."""
    x, y = at.real / _UNIT_MM, at.imag / _UNIT_MM
    return 1, x, y, 1j, 1j * x, 1j * y


@lru_cache(maxsize=4)
def _effects_and_weights(lake: Lake) -> tuple[Matrix, Matrix]:
    """What each shape does to each beam, and the least-squares way back from beams to shapes."""
    effects: list[Vector] = []
    for beam in lake.beams:
        start = complex(*beam.from_mm)
        along = direction(complex(*beam.to_mm) - start)
        foot = along * 1j * (start / along).imag
        ahead, behind = (_shapes(foot + side * along * _UNIT_MM / 2) for side in (1, -1))
        effects.append([(shape / along).imag for shape in _shapes(foot)])
        effects.append([((b - a) / along).imag for a, b in zip(behind, ahead, strict=True)])
    noises = [each**2 for each in _BUILDING_MM] * len(lake.beams)
    count = range(len(_shapes(0)))
    covariance: Matrix = [[_FREEDOM_MM**2 * (i == j) for j in count] for i in count]
    for effect, noise in zip(effects, noises, strict=True):
        leaning = [dot(row, effect) for row in covariance]
        covariance = observe(leaning, covariance, leaning, 0, dot(leaning, effect) + noise)[1]
    weights = [
        [dot(row, e) / n for e, n in zip(effects, noises, strict=True)] for row in covariance
    ]
    return effects, weights
