"""The search for a layout: simulated annealing of several rivals, of which the worst drop out.

A step lifts one beam and tries it in many places at once. Clashes are fined rather than forbidden,
so that beams can pass through each other early on. The scores in `forecast` and `patterns` only
guide the search: the published figures come from the judge itself, on other flicks. A seed gives
the same layout on the same machine and version of numpy.

How well the resting pattern alone tells the zone, for the search among many beams.

The other beams cut the resting places into cells, and a new beam is good if it cuts the cells that
straddle a zone line along that line.
"""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_host.moves import ZONES
from firmware_host.sim.physics import shore_gap, true_zone
from firmware_host.table.lake import Lake
from firmware_host.workshop.lake.chords import Chord, Chords
from firmware_host.workshop.lake.forecast import Forecast
from firmware_host.workshop.lake.holders import apron_radius

_GRAZE_MM = 3.0
"""A turtle that overlaps the lake by more than this should block a beam."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SURENESS = 0.1
_CURABLE = 0.005
"""A greater share of blind places means too few beams, and is not worth much accuracy."""
_BEARABLE_LOSS = 0.03
"""A rival that loses more accuracy than this to one dead beam is marked down."""
_UNITS = 16_000
"""In the furthest offset, so that the difference of two offsets fits 16 bits, which is quick."""

Counts = NDArray[np.int64]


class Patterns:
    """Weighs layouts on `count` resting places, spread evenly over the lake and its apron."""

    def __init__(self, lake: Lake, chords: Chords, count: int, blindness: float) -> None:
        self._blindness = blindness
        places = _resting_places(lake, count)
        scale = _UNITS / chords.offsets[-1]
        self._zones = np.array([ZONES.index(true_zone(lake, at)) for at in places])
        self._on_lake = np.array([shore_gap(lake, at) < -_GRAZE_MM for at in places])
        scaled = np.array(places) * scale
        self._along = np.array([(scaled / normal).real.round() for normal in chords.normals], "i2")
        self._offsets = (chords.offsets * scale).round().astype("i2")
        self._turtle = round(lake.turtle_diameter_mm / 2 * scale)

    def merits(self, others: list[Chord], offsets: Counts, angles: Counts) -> NDArray[np.float64]:
        """The share of right calls, less blind spots, if each chord were added to the others."""
        patterns = self._patterns(others)
        unseen = self._unseen(patterns, offsets, angles)
        fine = unseen + self._blindness * np.minimum(unseen, _CURABLE)
        return self._right_with(patterns, offsets, angles) - fine

    def frailty(self, beams: list[Chord]) -> float:
        """What a layout is marked down for relying too much on one beam."""
        patterns = self._patterns(beams)
        one_dead = min(self._accuracy(patterns & ~(1 << n)) for n in range(len(beams)))
        return max(0, self._accuracy(patterns) - one_dead - _BEARABLE_LOSS) / 2

    def _patterns(self, beams: list[Chord]) -> Counts:
        patterns = np.zeros_like(self._zones)
        for index, chord in enumerate(beams):
            blocks = abs(self._along[chord.angle] - self._offsets[chord.offset]) < self._turtle
            patterns |= blocks.astype(np.int64) << index
        return patterns

    def _right_with(self, patterns: Counts, offsets: Counts, angles: Counts) -> NDArray[np.float64]:
        """The share of right calls, if each of these chords were added to the `patterns`."""
        order = np.argsort(patterns * 4 + self._zones)
        ordered = patterns[order]
        cells = np.cumsum(np.diff(ordered, prepend=ordered[0]) != 0)
        sizes = _census(cells, self._zones[order])
        # A cell within one zone is called right whatever is added, so only the rest are cut.
        mixed = np.count_nonzero(sizes, axis=1) > 1
        settled, sizes = sizes[~mixed].sum(), sizes[mixed]
        blocks = self._blocks(self._along[angles].take(order[mixed[cells]], axis=1), offsets)
        starts = sizes.cumsum().reshape(-1, 3) - sizes
        inside = np.zeros((3, len(angles), len(sizes)))
        cell, zone = sizes.nonzero()
        counted = np.add.reduceat(blocks.view("u1"), starts[cell, zone], axis=1, dtype="i2")
        inside[zone, :, cell] = counted.T
        outside = sizes.T[:, None] - inside
        return np.asarray((settled + _right(inside) + _right(outside)) / len(patterns), np.float64)

    def _accuracy(self, patterns: Counts) -> float:
        cells = np.unique(patterns, return_inverse=True)[1]
        return float(_census(cells, self._zones).max(axis=1).sum() / len(patterns))

    def _unseen(self, patterns: Counts, offsets: Counts, angles: Counts) -> NDArray[np.float64]:
        """The share that would be on the lake and block no beam, with each chord added."""
        places = np.flatnonzero(self._on_lake & (patterns == 0))
        blocks = self._blocks(self._along.take(places, axis=1)[angles], offsets)
        return np.asarray((~blocks).sum(axis=1) / len(patterns), np.float64)

    def _blocks(self, along: NDArray[np.int16], offsets: Counts) -> NDArray[np.bool_]:
        return np.asarray(abs(along - self._offsets[offsets, None]) < self._turtle)


def _census(cells: Counts, zones: Counts) -> Counts:
    """How many places each cell has in each zone."""
    return np.bincount(cells * 3 + zones, minlength=3 * cells.max() + 3).reshape(-1, 3)


def _right(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Between calling each cell's likeliest zone, and calling zones in proportion to their odds.

    The second rewards a cut that makes a call surer, even where the call stays the same.
    """
    likeliest = counts.max(axis=0)
    in_proportion = (counts**2).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    return np.asarray((likeliest + _SURENESS * (in_proportion - likeliest)).sum(axis=1))


def _resting_places(lake: Lake, count: int) -> list[complex]:
    """A sunflower spiral: even, and unlike a grid it lines up with no beam."""
    radius = apron_radius(lake)
    return [
        cmath.rect(radius * math.sqrt((n + 0.5) / count), n * _GOLDEN_ANGLE) for n in range(count)
    ]


MANY_BEAMS = 13
"""From this many up, layouts are weighed by their resting patterns and not by their edge times."""


class _Round(NamedTuple):
    rivals: int
    sweeps: int
    """How many times each beam is lifted."""
    samples: int
    """How many flicks or resting places a layout is weighed on."""
    tries: int
    """How many far-off places a lifted beam tries, with the fewest clashes and with one more."""
    stride: int
    """It also tries places close by, on a grid that is up to this many times the finest."""
    heat: float
    """The loss of accuracy that a step takes in its stride."""
    fine: float
    """The accuracy that one clash costs."""
    blindness: float = 0
    """Resting unseen on the lake counts as a wrong call, and this many more if it is curable."""


# A fixed amount of work, not of time, so that a seed repeats.
_FEW_ROUNDS = (
    _Round(14, 4, 500, 16, 5, 1e-3, 1e-2),
    _Round(6, 4, 1200, 10, 3, 5e-4, 2e-2),
    _Round(3, 3, 2500, 6, 2, 2e-4, 5e-2),
    _Round(1, 3, 4000, 3, 1, 1e-5, 10),
)
_MANY_ROUNDS = (
    _Round(12, 10, 4000, 40, 1, 8e-4, 1e-3, 0),
    _Round(6, 15, 4000, 40, 1, 5e-4, 1.5e-3, 0),
    _Round(3, 25, 6000, 40, 1, 3e-4, 2.5e-3, 1),
    _Round(2, 25, 8000, 40, 1, 2e-4, 5e-3, 3),
    _Round(1, 20, 16000, 40, 1, 1e-4, 1e-2, 8),
    _Round(1, 5, 30000, 40, 1, 1e-5, 10, 20),
)

_NEARBY = np.mgrid[-2:3, -2:3].reshape(2, -1)
_BARRED = 100


def search(
    lake: Lake, chords: Chords, beams: int, seed: int, tick: Callable[[], None]
) -> list[Chord] | None:
    """The best layout found, or None if it has a clash. It ticks `steps(beams)` times."""
    chance = np.random.default_rng(seed)
    rivals = [_Layout(chords, beams) for _ in range(_rounds(beams)[0].rivals)]
    for how in _rounds(beams):
        scales = (
            Forecast(lake, chords, how.samples, chance)
            if beams < MANY_BEAMS
            else Patterns(lake, chords, how.samples, how.blindness)
        )
        rivals = rivals[: how.rivals]
        for rival in rivals:
            rival.anneal(scales, how, chance, tick)
        rivals.sort(key=lambda rival: -rival.merit)
    return None if rivals[0].clashing else rivals[0].placed


def steps(beams: int) -> int:
    return beams * sum(each.rivals * each.sweeps for each in _rounds(beams))


def _rounds(beams: int) -> tuple[_Round, ...]:
    if beams >= MANY_BEAMS:
        return _MANY_ROUNDS
    # More beams make for more steps and slower ones, so they get fewer rivals.
    share = (6 / beams) ** 1.3
    return tuple(how._replace(rivals=max(1, round(how.rivals * share))) for how in _FEW_ROUNDS)


class _Layout:
    def __init__(self, chords: Chords, beams: int) -> None:
        self.merit = 0.0
        self._beams: list[Chord | None] = [None] * beams
        self._chords = chords
        self._clashes = chords.barred.astype(np.int16) * _BARRED

    def anneal(
        self,
        scales: Forecast | Patterns,
        how: _Round,
        chance: np.random.Generator,
        tick: Callable[[], None],
    ) -> None:
        for index in list(range(len(self._beams))) * how.sweeps:
            if lifted := self._beams[index]:
                self._clashes -= self._chords.clashes(lifted)
                self._beams[index] = None
            clashes = self._clashes.min(axis=0)
            offsets, angles = _candidates(clashes, lifted, how, chance)
            merits = scales.merits(self.placed, offsets, angles)
            luck = how.heat * chance.gumbel(size=len(merits))
            best = np.argmax(merits - how.fine * clashes[offsets, angles] + luck)
            offset, angle = int(offsets[best]), int(angles[best])
            flipped = int(np.argmin(self._clashes[:, offset, angle] + chance.random(2)))
            self._beams[index] = chord = Chord(flipped, offset, angle)
            self._clashes += self._chords.clashes(chord)
            tick()
        self.merit = merits[best] - how.fine * self.clashing - scales.frailty(self.placed)

    @property
    def placed(self) -> list[Chord]:
        return [chord for chord in self._beams if chord]

    @property
    def clashing(self) -> int:
        """How many pairs clash. Each beam also clashes with itself."""
        return sum(int(self._clashes[chord]) - 1 for chord in self.placed) // 2


def _candidates(
    clashes: NDArray[np.int16], lifted: Chord | None, how: _Round, chance: np.random.Generator
) -> tuple[Counts, Counts]:
    """Some of the chords with the fewest clashes, some with one more, and those close by."""
    least = clashes.min()
    pools = (np.flatnonzero(clashes == least + more) for more in (0, 1))
    tries = [chance.choice(pool, how.tries) for pool in pools if len(pool)]
    if lifted:
        stride = chance.integers(how.stride) + 1
        near = stride * _NEARBY + np.array([[lifted.offset], [lifted.angle]])
        close = np.ravel_multi_index(tuple(near), clashes.shape, mode=("clip", "wrap"))
        tries.append(close[clashes.flat[close] < _BARRED])
    return np.divmod(np.unique(np.concatenate(tries)), clashes.shape[1])
