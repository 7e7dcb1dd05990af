"""One flick, followed edge by edge through all the stories that still fit it."""

import cmath
import math
from collections.abc import Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from firmware_host.moves import ZONES, Zone
from firmware_host.sensing.lake.slide.gaussian import below, dot
from firmware_host.sensing.lake.slide.layout import Layout
from firmware_host.sensing.lake.slide.motion import Fit, Motion
from firmware_host.sensing.lake.slide.story import Explanation, Rest, Story, Thing

_HEADINGS = {0.0: 0.8, 0.6: 0.1, -0.6: 0.1}
_SPEEDS = {260.0: 0.2, 650.0: 0.4, 1400.0: 0.4}
"""A flick's, in radians and mm/s, with their chances. With their spreads they cover any flick."""

_ANYWHERE_MM = 50.0
"""How far along its way it may be, until its first edge says."""
_IN_PLAY = 20.0
"""How much likelier a flick is while the table is being played, and not played with."""

_ODDS = attrgetter("odds")
_MOST_STORIES = 7
"""With many beams it is half as many: their edges soon decide, and each story costs more."""
_SLIGHT = 4e-3
"""A story with less than this share of the best one's odds is dropped."""
_HOPELESS = 1e-3
_CONVINCING = 200.0
_CERTAIN = 10.0
_GLITCH = 1e-3
"""The odds that one edge is no turtle's."""
_SNATCHED = 0.1
"""The odds that a hand comes for the turtle before it has been called."""
_UNEXPLAINED = 5e-4
"""The odds that a turtle does something that no story tells."""
_WILD = 0.04
"""The chance that it does so with no edge to show it, after a knock at 1 m/s."""
_TRAILING = 2.0
"""How much likelier a steady hand is than any hand to clear a beam next."""
_MOST_EDGES_A_BEAM = 8
_PAUSE_S = 0.04
"""Edges that are closer than this leave no time for the turtle to stop and a hand to come."""


class _Way(NamedTuple):
    """How something may be moving, with the standard deviation of each part."""

    thing: Thing
    odds: float
    speed: float
    speed_spread: float
    heading_spread: float
    friction: float
    friction_spread: float


_RIVALS = (_Way("pushed", 0.03, 500, 400, 0.3, 0, 100), _Way("hand", 0.05, 500, 400, 0.3, 0, 200))


class Ending(NamedTuple):
    """Where the turtle rests, by all the stories together."""

    rests: list[Rest]
    """The likeliest first."""
    odds: float
    unexplained: float
    """The chance that its edges came from something that no story tells."""

    @property
    def doubt(self) -> float:
        """The chance that no story is true. A hard knock can make a turtle hop a beam, or roll."""
        hardness = sum(rest.odds * rest.story.hardest**2 for rest in self.rests) / self.odds
        return min(1.0, self.unexplained + _WILD * hardness / 1000**2)

    @property
    def chances(self) -> dict[Zone, float]:
        scale = 1 / self.odds
        return {
            zone: scale * sum(rest.odds * rest.chances.get(zone, 0.0) for rest in self.rests)
            for zone in ZONES
        }

    @property
    def knocked(self) -> float:
        """The chance that the hollow changed its course."""
        elsewhere = ((), ("bounced",), ("gone",))
        knocked = (rest for rest in self.rests if rest.story.knocks[:1] not in elsewhere)
        return _total(knocked) / self.odds

    @property
    def stopped(self) -> float:
        """By this time the turtle has stopped in every likely story."""
        return max(rest.t for rest in self.rests if rest.odds >= 0.05 * self.rests[0].odds)


class Slide:
    """Weighs the stories of one flick, as its edges come.

    All odds are against the edges being a hand's, which come at any time and in any order.
    """

    def __init__(self, layout: Layout, t: float, beam: int, ignored: int) -> None:
        """`beam` is the first to be broken."""
        self.convincing = False
        """Something of a turtle's width has gone right through a beam, sliding as a disc does."""
        self._layout = layout
        self._t, self._blocked, self._ignored = t, 1 << beam, ignored
        self._first = t, beam
        self._edges: list[tuple[float, int, bool]] = []
        self._most = _MOST_STORIES if len(layout.shadows) <= 12 else _MOST_STORIES // 2
        self._unexplained = 0.0
        self._snatched: list[Rest] = []
        self._ending: Ending | None = None
        stories = (story.checked(layout) for story in _openings(layout, t, beam, ignored))
        by_hand = 1 / len(layout.shadows)
        weighed = [replace(s, odds=s.odds / by_hand) for s in stories if s.odds > _HOPELESS]
        self._stories = sorted((s for s in weighed if s.flicked), key=_ODDS, reverse=True)
        self._rivals = [story for story in weighed if not story.flicked]

    @property
    def odds(self) -> float:
        """That it is a flick. They are none once it moves more like something pushed by hand."""
        odds = _total(self._stories) + _total(self._snatched)
        return odds if odds > _total(self._rivals) else 0.0

    @property
    def steady(self) -> bool:
        """It moves like something that a hand is moving."""
        return _total(self._rivals) > 1

    @property
    def certain(self) -> bool:
        """Enough of it was a turtle's slide that it is a flick, whatever it did afterwards."""
        return self._unexplained > _CERTAIN

    @property
    def at(self) -> complex | None:
        """Where the turtle was at the latest edge."""
        return self._stories[0].motion.at if self._stories else None

    @property
    def snatched(self) -> bool:
        """The turtle had stopped, and the latest edges are a hand's."""
        return _total(self._snatched) > 50 * _total(self._stories)

    def see(self, t: float, beam: int, blocked: bool) -> None:
        if not (self._stories or self._rivals):
            return
        branches = self._branches(t)
        if t - self._t > _PAUSE_S:
            self._allow_for_a_snatch(t, branches)
        # A hand's next edge is as likely in any decade of time, on any of half of the beams.
        by_hand = 1 / (3 * len(self._layout.shadows) * max(0.002, t - self._t))
        self._t, self._blocked, self._ending = t, self._blocked ^ 1 << beam, None
        self._edges.append((t, beam, blocked))
        if len(self._edges) == _MOST_EDGES_A_BEAM * len(self._layout.shadows):
            branches, self._rivals = [], []
        stories = _merged(self._explain(branches, beam, blocked, by_hand))[: self._most]
        floor = max(_HOPELESS, _SLIGHT * self._unexplained)
        self._stories = [story for story in stories if story.odds > floor and story.slows]
        odds = _total(self._stories)
        rivals = (self._explain([rival], beam, blocked, by_hand) for rival in self._rivals)
        # Rivals start far behind, so they get time to catch up.
        floor = max(_HOPELESS, odds * _SLIGHT / 20)
        self._rivals = [best for each in rivals if (best := max(each, key=_ODDS)).odds > floor]
        if (rival := _total(self._rivals)) > odds + _total(self._snatched):
            self.convincing, self._unexplained = False, 0.0
        elif self._stories and self._stories[0].measured:
            self.convincing |= odds > _CONVINCING + 3 * rival
            self._unexplained = max(self._unexplained, odds * _UNEXPLAINED * self.convincing)

    def ending(self) -> Ending | None:
        """Where the turtle rests if no more edges come, or None if no story fits."""
        if self._ending is None and self.odds:
            rests = [*self._rests(self._branches(math.inf)), *self._snatched]
            rests.sort(key=_ODDS, reverse=True)
            if (odds := _total(rests)) > self._unexplained:
                self._ending = Ending(rests, odds, self._unexplained / (self._unexplained + odds))
        return self._ending

    def again(self, layout: Layout) -> "Slide":
        """The same edges, followed on another layout."""
        slide = Slide(layout, *self._first, self._ignored)
        for edge in self._edges:
            slide.see(*edge)
        return slide

    def _branches(self, until: float) -> list[Story]:
        """Every story with the knocks that it may have had by then, the likeliest first."""
        least = _SLIGHT / 4 * _total(self._stories[:1])
        branches = (b for s in self._stories for b in s.branches(self._layout, until, least))
        return sorted(branches, key=_ODDS, reverse=True)

    def _rests(self, branches: Iterable[Story]) -> Iterator[Rest]:
        best = 0.0
        for story in branches:
            if story.odds > _SLIGHT * best:
                rest = story.rest(self._layout, self._blocked, self._ignored)
                best = max(best, rest.odds)
                yield rest

    def _explain(
        self, branches: list[Story], beam: int, blocked: bool, by_hand: float
    ) -> list[Story]:
        """The stories that go on to make the latest edge. Only promising ones are worked out."""
        layout, t = self._layout, self._t
        stories, fits = [], []
        for story in branches:
            if story.thing == "hand" and not blocked:
                stories.append(story.without(beam, _TRAILING))
            elif story.sliding:
                weighed = replace(story, odds=story.odds / by_hand)
                for each in weighed.explanations(layout, t, beam, blocked):
                    fits.append((weighed.odds * each.fit.likelihood, weighed, each))
            elif story.rattle:
                patterns = self._blocked ^ 1 << beam, self._blocked
                shares = (layout.in_hollow(p, self._ignored | story.missed)[0] for p in patterns)
                rate, rattle = story.rattle.cross(t, *shares)
                stories.append(replace(story, odds=story.odds * rate / by_hand, rattle=rattle))
            else:  # Beams clear as it passes the sensors, but that is no sign of a turtle.
                stories.append(replace(story, odds=story.odds * (0.01 if blocked else 1)))
        best = max((story.odds for story in stories), default=0.0)
        fits.sort(key=itemgetter(0), reverse=True)
        for odds, story, explanation in fits[: self._most + 1]:
            if odds > _SLIGHT * best:
                stories.append(story.through(layout, explanation).checked(layout))
                best = max(best, stories[-1].odds)
        return [*stories, *(story.without(beam, _GLITCH) for story in branches[:1])]

    def _allow_for_a_snatch(self, t: float, branches: list[Story]) -> None:
        """The edge at `t` may be the first of a hand's, with the turtle already at rest."""
        stopped = (s for s in branches if not s.sliding or s.motion.stops < t + _PAUSE_S)
        rests = [
            rest._replace(
                odds=rest.odds * _SNATCHED * below((t - rest.t) / _PAUSE_S - 0.5), t=min(t, rest.t)
            )
            for rest in self._rests(stopped)
        ]
        if _total(rests) > max(_HOPELESS, _total(self._snatched)):
            self._snatched = rests


def _total(each: Iterable[Story | Rest]) -> float:
    return sum(one.odds for one in each)


def _merged(stories: list[Story]) -> list[Story]:
    """The likeliest first, with those that have come to say the same thing made one."""
    kept: list[Story] = []
    stories.sort(key=_ODDS, reverse=True)
    for story in stories:
        if story.odds < _SLIGHT * stories[0].odds:
            break
        for index, other in enumerate(kept):
            if story.is_like(other):
                kept[index] = replace(other, odds=other.odds + story.odds)
                break
        else:
            kept.append(story)
    return sorted(kept, key=_ODDS, reverse=True)


def _openings(layout: Layout, t: float, beam: int, ignored: int) -> Iterator[Story]:
    """The ways in which this may be the first beam that a turtle breaks."""
    shadow, mouth, learnt = layout.shadows[beam], layout.mouth, layout.learnt
    lane = max(3.0, 0.7 * (layout.lake.ramp_width_mm / 2 - layout.turtle))
    sides = _river_sides(layout, ignored, lane)
    sides[beam] = side = 1 if shadow.distance(mouth) > 0 else -1
    gap = abs(shadow.distance(mouth)) - shadow.half_width
    crossing = shadow.crossing(t, side, -side)
    friction = learnt.friction, learnt.friction * learnt.friction_spread
    odds = _IN_PLAY if learnt.in_play else 1.0
    flicks = [_Way("flicked", odds * p, v, 0.38 * v, 0.22, *friction) for v, p in _SPEEDS.items()]
    for angle, angle_chance in _HEADINGS.items():
        heading = cmath.rect(1, angle)
        facing = -side * (heading / shadow.normal).real
        if gap < 0 or facing < 0.05 or abs(at := mouth + heading * gap / facing) > layout.frame:
            continue
        others = zip(sides, layout.shadows, strict=True)
        if sum(1 for s, other in others if s and s * other.distance(at) < -lane) > 1:
            continue  # One of the beams on the way may be dead, but hardly two.
        border = 1j * shadow.normal / (1j * shadow.normal / heading).imag
        for way in flicks if angle else (*flicks, *_RIVALS):
            velocity, turn = heading * way.speed, way.heading_spread
            # Each is a separate doubt, as it affects the place, the velocity and the friction.
            doubts = (
                (border * lane, 0j, 0.0),
                (border * gap / facing * turn, velocity * turn * 1j, 0.0),
                (heading * _ANYWHERE_MM, 0j, 0.0),
                (0j, heading * way.speed_spread, 0.0),
                (0j, 0j, way.friction_spread),
            )
            terms = list(zip(*(_state(*doubt) for doubt in doubts), strict=True))
            covariance = [[dot(row, column) for column in terms] for row in terms]
            motion = Motion(t, _state(at, velocity, way.friction), covariance)
            story = Story(angle_chance * way.odds, motion, tuple(sides), way.thing)
            # A flick may come at any time, so its first edge is no evidence for or against it.
            edge = Explanation(beam, side, -side, crossing, Fit(1.0, motion.state, shadow.blur**2))
            yield story.through(layout, edge)


def _river_sides(layout: Layout, ignored: int, lane: float) -> list[int | None]:
    """Which side of each beam the river is on, where that is plain."""
    # Outside the frame, a beam's line runs on where its light does not.
    gate = complex(max(layout.mouth.real, layout.turtle - layout.frame))
    distances = (shadow.distance(gate) for shadow in layout.shadows)
    return [
        None if ignored >> index & 1 or abs(away) < layout.turtle + lane else 1 if away > 0 else -1
        for index, away in enumerate(distances)
    ]


def _state(at: complex, velocity: complex, friction: float) -> tuple[float, ...]:
    return at.real, at.imag, velocity.real, velocity.imag, friction
