"""What a table makes of each call: the call itself, its trust, and people's corrections.

A correction counts once the turn is over, and only if it still stands. One that cannot be true,
such as a far miss called a centre, teaches nothing, and nor do those of the next few flicks. Every
step is small and bounded, so that no one correction can do much harm.

Notices that somebody has nudged the lake, which the beams cannot see.

They do see what its hollow does. After the call, a slide that the hollow knocked is followed again
with the hollow at each of `MOVES`, and the places that explain it better gain in `Learnt.moved`.
Where the slide came out of the river counts too, but for less, since a child may favour one side.

`Layout` moves the zones by those chances, and blurs them. So calls stop being sure at the first
doubt, and follow the lake as the doubt goes. Slides are always followed with the hollow where the
table file has it, so that the evidence does not depend on what is believed.
"""

import math
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from firmware_host.events import Fault
from firmware_host.moves import ZONES, Zone
from firmware_host.sensing.health import is_known
from firmware_host.sensing.lake.geometry import Verdict
from firmware_host.sensing.lake.slide.gaussian import clipped
from firmware_host.sensing.lake.slide.layout import Layout
from firmware_host.sensing.lake.slide.learnt import IN_PLAY, MOVES, Call, Learnt
from firmware_host.sensing.lake.slide.slide import Ending, Slide
from firmware_host.sensing.sensor import NEVER

_KNOCK_MEMORY = 0.998
_NUDGE_MM = 0.4
_MOST_NUDGED_MM = 6.0
_WARY_FLICKS = 10


def call_of(layout: Layout, ending: Ending, pattern: Verdict | None) -> Call:
    """The likeliest zone, and what there is to show and to learn of how the turtle got there."""
    chances = ending.chances
    zone = max(ZONES, key=chances.__getitem__)
    backing = pattern.chance if pattern and pattern.zone == zone else 0.0
    chances[zone] += ending.doubt * min(0.0, backing - chances[zone])
    knocks: dict[Zone, dict[str, float]] = {each: {} for each in ZONES}
    for rest in ending.rests:
        for each, chance in rest.chances.items():
            if (share := rest.odds * chance / ending.odds) > 0.001:
                for tally, met in rest.story.tallies:
                    knocks[each][tally] = knocks[each].get(tally, 0.0) + share * met
    best = max(ending.rests, key=lambda rest: rest.odds * rest.chances.get(zone, 0.0))
    places = (best.story.start(layout), *best.story.corners, best.spot.at)
    path = tuple((round(at.real, 1), round(at.imag, 1)) for at in places)
    spread = math.sqrt(max(0.0, best.spot.xx + best.spot.yy) / 2)
    return Call(zone, zone, chances, path, spread, knocks)


def after_call(learnt: Learnt, call: Call, glimpsed: bool, unseen: bool) -> Learnt:
    trust = min(IN_PLAY + 2, learnt.trust + (not glimpsed))
    return replace(learnt, flicks=learnt.flicks + 1, last=call, trust=trust, unfetched=unseen)


def after_stray(learnt: Learnt, misleading: bool) -> Learnt:
    """After something that was no flick. It is `misleading` if it began as a short one does."""
    if learnt.unfetched:
        return replace(learnt, unfetched=False)
    return replace(learnt, trust=max(0, learnt.trust - 3)) if misleading else learnt


def from_people(layout: Layout, learnt: Learnt) -> Learnt:
    """Close the latest call, and learn from whether it was left to stand."""
    call = learnt.last
    if not (call and call.open):
        return learnt
    learnt = replace(learnt, last=replace(call, open=False), wary=max(0, learnt.wary - 1))
    zones: Sequence[Zone] = ZONES
    if call.standing != call.zone:
        learnt = replace(learnt, corrected=learnt.corrected + 1)
        near = _near_the_line(layout, call)
        if not near and call.chances.get(call.standing, 0.0) < 0.01:
            return replace(learnt, wary=_WARY_FLICKS)
        if not learnt.wary:
            zones = (call.standing,)
            learnt = _nudged(layout, learnt, call) if near else learnt
    total = sum(call.chances.get(zone, 0.0) for zone in zones)
    knocks = {tally: count * _KNOCK_MEMORY for tally, count in learnt.knocks.items()}
    for zone in zones:
        for tally, share in call.knocks.get(zone, {}).items():
            knocks[tally] = knocks.get(tally, 0.0) + share / max(share, total)
    return replace(learnt, knocks=knocks)


def _line(call: Call) -> int | None:
    """The zone line that lies between a call and its correction: 0 the centre's, 1 the shore."""
    both = {call.zone, call.standing}
    return None if "edge" not in both else int("miss" in both)


def _near_the_line(layout: Layout, call: Call) -> bool:
    line = _line(call)
    if line is None or not call.path:
        return False
    return abs(layout.margins(complex(*call.path[-1]))[line].mm) < 2 * call.spread_mm + 6


def _nudged(layout: Layout, learnt: Learnt, call: Call) -> Learnt:
    """Move the lake, and the line, a little towards making the correction true."""
    line = _line(call) or 0
    step = math.copysign(_NUDGE_MM, ZONES.index(call.standing) - ZONES.index(call.zone))
    shift = (
        complex(*learnt.shift_mm) + step * layout.margins(complex(*call.path[-1]))[line].outwards
    )
    centre, lake = (
        clipped(each + step * (index == line), _MOST_NUDGED_MM)
        for index, each in enumerate(learnt.growth_mm)
    )
    moved = clipped(shift.real, _MOST_NUDGED_MM), clipped(shift.imag, _MOST_NUDGED_MM)
    return replace(learnt, shift_mm=moved, growth_mm=(centre, lake))


_FAULT = "lake_moved", "lake"
_NAMED, _CLEARED = 0.97, 0.3
"""The chances of a move at which the fault begins and ends."""
_NUDGED, _PUT_BACK = 0.001, 0.005
"""The least chance that the lake has just gone to each of the `MOVES`, and that it is back."""
_KNOCKED = 0.4
"""A slide with less chance of a knock says little, and would mislead on a lake with no hollow."""
_MOST_EVIDENCE = 2.0
"""From one slide, as a logarithm of odds."""
_SEEN_SHARE = 0.7
"""How much of a sideways move shows in a slide's start, which is drawn to the river's middle."""
_START_SPREAD_MM = 20.0
_FURTHEST_START_MM = 20.0
_STEP_S = 0.06
"""The slide is followed again at these intervals, so that the lights never wait for all of it."""


class MovedLake:
    """Weighs the latest slide, and names the fault."""

    def __init__(self, known: Collection[Fault]) -> None:
        self.deadline = NEVER
        self._named = is_known(known, *_FAULT)
        self._latest: tuple[Layout, Slide, Ending] | None = None
        self._evidence: list[float] = []

    def weigh(self, t: float, layout: Layout, slide: Slide, ending: Ending) -> None:
        """Begin on a slide that has just been called."""
        self._latest, self._evidence, self.deadline = (layout, slide, ending), [], t + _STEP_S

    def step(self, t: float, learnt: Learnt) -> Learnt:
        """Try the next move. After the last, it returns what has been learnt from them all."""
        assert self._latest
        layout, slide, ending = self._latest
        self._evidence.append(_evidence(layout, slide, ending, MOVES[len(self._evidence)]))
        if len(self._evidence) < len(MOVES):
            self.deadline = t + _STEP_S
            return learnt
        self.deadline = NEVER
        # Doubt builds up only as fast as slides come that could settle it.
        doubt = _NUDGED * (ending.knocked > _KNOCKED)
        before = (max(_NUDGED, chance + doubt) for chance in learnt.moved)
        odds = [chance * math.exp(e) for chance, e in zip(before, self._evidence, strict=True)]
        total = max(_PUT_BACK, 1 - sum(learnt.moved)) + sum(odds)
        return replace(learnt, moved=tuple(each / total for each in odds))

    def faults(self, learnt: Learnt) -> list[Fault]:
        """The fault, if it has just begun or ended."""
        named = sum(learnt.moved) > (_CLEARED if self._named else _NAMED)
        if named == self._named:
            return []
        self._named = named
        message = (
            "The lake seems to have slipped by about a centimetre, so fewer calls are sure. Put it "
            "on its outline and the sensors on their marks, and then choose "
            '"Forget what it has learnt" in the builder\'s view.'
        )
        return [Fault(*_FAULT, named, message if named else "The lake is back in its place.")]


def _evidence(layout: Layout, slide: Slide, ending: Ending, move: complex) -> float:
    """How much likelier the slide is if the lake has made this move, as a logarithm."""
    start = clipped(ending.rests[0].story.start(layout).imag, _FURTHEST_START_MM)
    expected = _SEEN_SHARE * move.imag
    evidence = (start**2 - (start - expected) ** 2) / (2 * _START_SPREAD_MM**2)
    if ending.knocked > _KNOCKED:
        again = slide.again(Layout(layout.lake, layout.learnt, hollow_moved=move)).ending()
        gain = math.log(again.odds / ending.odds) if again else -math.inf
        evidence += clipped(gain, _MOST_EVIDENCE)
    return evidence
