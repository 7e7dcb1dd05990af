"""The search for a layout: simulated annealing of several rivals, of which the worst drop out.

A step lifts one beam and tries it in many places at once. Clashes are fined rather than forbidden,
so that beams can pass through each other early on. The scores in `forecast` and `patterns` only
guide the search: the published figures come from the judge itself, on other flicks. A seed gives
the same layout on the same machine and version of numpy.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_host.table.lake import Lake
from firmware_host.workshop.lake.chords import Chord, Chords
from firmware_host.workshop.lake.forecast import Forecast
from firmware_host.workshop.lake.patterns import Patterns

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

Counts = NDArray[np.int64]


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
