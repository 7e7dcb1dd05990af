"""How often the daemon's own judge calls a layout right, on modelled tables and flicks.

A hand fetches the turtle 1 to 3 s after it stops. Flicks on one table share its flaws, so a
figure's true error is larger than the standard error of that many independent flicks.

A lake's sensors as somebody might really build them, and the edges that they report.

Every figure is an assumption. Each lens is out of place with a standard deviation of 1 mm along
each axis, and each side of a beam's shadow with one of 0.9 mm. For the figure called "4 mm off",
those are 4 mm and 1.9 mm. Each sensor lags by 0.2 to 2.5 ms, differently for breaking and clearing.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple, Self

from firmware_host.moves import Landed, Zone
from firmware_host.sensing.lake.beam_judge import LakeJudge
from firmware_host.sensing.noise import NoiseFilter
from firmware_host.table import Table
from firmware_host.table.lake import Beam, Lake
from firmware_host.workshop.lake.flicks import STEP_MM, Slide, Surface, flick
from firmware_host.workshop.lake.zones import distance_to_segment, true_zone

_RIVER_MM = 250
"""From the river beam to the river's mouth."""
_LAG_S = (0.0002, 0.0025)
_HAND_STEPS = 12


class Edge(NamedTuple):
    t: float
    pin: str
    blocked: bool


class _Sensor:
    """One beam, with its own errors of place, of shadow and of timing."""

    def __init__(self, beam: Beam, error_mm: float, chance: Random) -> None:
        self.pin = beam.pin
        self.emitter, self.receiver = (
            complex(*(each + chance.gauss(0, error_mm) for each in end))
            for end in (beam.from_mm, beam.to_mm)
        )
        self._wider = chance.gauss(0, 0.6 + error_mm / 3)
        self._lags = [chance.uniform(*_LAG_S) for _ in range(2)]

    def gap(self, at: complex, radius: float) -> float:
        """How far a disc is from breaking the beam. It is negative while the beam is broken."""
        return distance_to_segment(at, self.emitter, self.receiver) - radius - self._wider

    def edge(self, t: float, blocked: bool) -> Edge:
        return Edge(t + self._lags[blocked], self.pin, blocked)

    def watch(self, slide: Slide, radius: float) -> Iterator[Edge]:
        path, index = slide.path, 0
        gap = self.gap(path[0].at, radius)
        if gap < 0:  # It broke while the turtle was still on the river.
            yield self.edge(gap / max(abs(path[0].velocity), 100), True)
        # No edge can come until the turtle has covered the gap, so those moments are skipped.
        while (index := index + max(1, int(abs(gap) / STEP_MM))) < len(path):
            before, gap = gap, self.gap(path[index].at, radius)
            if (before < 0) != (gap < 0):
                t, later = path[index - 1].t, path[index].t
                yield self.edge(t + (later - t) * before / (before - gap), gap < 0)


class AsBuilt:
    """`error_mm` is the standard deviation of each lens's place, along each axis."""

    def __init__(self, lake: Lake, error_mm: float, chance: Random) -> None:
        self._river, self._turtle = lake.river, lake.turtle_diameter_mm / 2
        self._sensors = [_Sensor(beam, error_mm, chance) for beam in lake.beams]

    def nudge_lake(self, by: complex) -> None:
        """From now on, the lake and its river lie this far from their place among the beams."""
        for sensor in self._sensors:
            sensor.emitter -= by
            sensor.receiver -= by

    def cut_wire(self, beam: int) -> None:
        """From now on, this beam reads clear."""
        del self._sensors[beam]

    def flick(self, slide: Slide) -> list[Edge]:
        """A slide's edges, in order. The river beam's come before the slide's own time starts."""
        edges = [edge for sensor in self._sensors for edge in sensor.watch(slide, self._turtle)]
        if self._river:
            # The river slopes, so even a turtle that barely leaves it was brisk at the top.
            speed = math.hypot(abs(slide.path[0].velocity), 700)
            edges.append(Edge(-(_RIVER_MM + self._turtle) / speed, self._river, True))
            edges.append(Edge(-(_RIVER_MM - self._turtle) / speed, self._river, False))
        return sorted(edges)

    def fetch(self, rest: complex, chance: Random) -> list[Edge]:
        """The edges as a hand reaches in from one side, closes on the turtle and lifts it out."""
        hand, reaching = chance.uniform(25, 45), chance.uniform(0.15, 0.5)
        side = cmath.rect(chance.uniform(30, 150), chance.uniform(0, math.tau))
        lifted = reaching + chance.uniform(0.1, 0.6)
        edges = []
        for sensor in self._sensors:
            blocked = by_turtle = sensor.gap(rest, self._turtle) < 0
            for step in range(_HAND_STEPS + 1):
                done = step / _HAND_STEPS
                if blocked != (by_turtle or sensor.gap(rest + side * (1 - done), hand) < 0):
                    blocked = not blocked
                    edges.append(sensor.edge(reaching * done + chance.uniform(0, 0.008), blocked))
            if blocked:
                edges.append(sensor.edge(lifted + chance.uniform(0, 0.04), False))
        return sorted(edges)


FLICKS_PER_TABLE = 50
"""About two games. Each table's judge starts from nothing, and its first flick counts too."""

_BETWEEN_FLICKS_S = 4.0


class Conditions(NamedTuple):
    error_mm: float = 1.0
    """How far each lens is from its place: the standard deviation along each axis."""
    walled: bool = False
    cut_wire: bool = False
    """Each table has one beam that always reads clear, and the judge is not told."""
    nudge_mm: complex = 0j
    """How far the lake lies from its place, which the judge is not told either."""
    flicks: int = FLICKS_PER_TABLE


class Outcome(NamedTuple):
    hard: bool
    rest: complex
    truth: Zone
    call: Landed | None

    @property
    def right(self) -> bool:
        return self.call is not None and self.call.zone == self.truth

    @property
    def sure(self) -> bool:
        return self.call is not None and self.call.sure


class Score(NamedTuple):
    """Shares of all flicks. One that gets no call is wrong."""

    right: float
    sure: float
    sure_but_wrong: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        marks = ((each.right, each.sure, each.sure and not each.right) for each in outcomes)
        return cls(*(sum(column) / len(outcomes) for column in zip(*marks, strict=True)))


def trial(lake: Lake, tables: int, conditions: Conditions | None = None) -> list[Outcome]:
    """Build this many tables, and play gentle and hard flicks by turns on each. It is seeded."""
    how = conditions or Conditions()
    return [outcome for seed in range(tables) for outcome in _play(lake, how, seed)]


def _play(lake: Lake, conditions: Conditions, seed: int) -> Iterator[Outcome]:
    # Two streams, so that every layout of a lake meets the very same flicks.
    play, building = Random(f"play {seed}"), Random(f"building {seed}")
    surface = Surface.random(lake, play, conditions.walled)
    built = AsBuilt(lake, conditions.error_mm, building)
    built.nudge_lake(conditions.nudge_mm)
    if conditions.cut_wire:
        built.cut_wire(building.randrange(len(lake.beams)))
    table = Table(panel={}, lake=lake)
    judge = LakeJudge(table)
    sensor = NoiseFilter(judge, table)
    sensor.sync(0, dict.fromkeys(judge.pins, False))
    now = _BETWEEN_FLICKS_S
    for number in range(conditions.flicks):
        hard = number % 2 == 1
        slide = flick(lake, surface, play, hard)
        fetched = now + slide.path[-1].t + play.uniform(1, 3)
        calls = [
            *_calls(sensor, now, built.flick(slide), until=fetched),
            *_calls(sensor, fetched, built.fetch(slide.rest, building), fetched + 3),
        ]
        judge.review(None)  # The turn is passed, and nobody has corrected the call.
        now = fetched + _BETWEEN_FLICKS_S
        yield Outcome(hard, slide.rest, true_zone(lake, slide.rest), next(iter(calls), None))


def _calls(judge: NoiseFilter, start: float, edges: list[Edge], until: float) -> list[Landed]:
    signals = []
    for t, pin, blocked in edges:
        signals += _wait(judge, start + t)
        signals += judge.edge(start + t, pin, blocked)
    signals += _wait(judge, until)
    return [signal for signal in signals if isinstance(signal, Landed)]


def _wait(judge: NoiseFilter, until: float) -> list[object]:
    signals: list[object] = []
    while judge.deadline <= until:
        signals += judge.expire(judge.deadline)
    return signals
