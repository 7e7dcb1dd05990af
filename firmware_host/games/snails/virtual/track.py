"""The race's dice, and a round track with trinkets on it, whose start is also its finish.

Lengths are shell turns.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random

from msgspec import Struct

from firmware_host.games.snails.state import DICE, RAINBOW, TRINKETS, Trinket
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

LAP = 14
LINE = 0.3
"""How far a snail on the grid must roll before its nose breaks the beam."""
SNAIL = 0.65
"""How far it then rolls in the beam."""

_TUMBLING_S = 0.8


class Token(Struct):
    trinket: Trinket
    at: float
    """A snail touches it when it has rolled this far round the lap."""
    number: int
    """Tells it from others of its kind."""


class Track:
    def __init__(self, world: World) -> None:
        self.tokens: list[Token] = []
        self.racing: list[str] = []
        self.podium: list[str] = []
        self._finish = world.daemon.table.race.finish
        self._wiring = world.wiring
        self._shells = world.shells

    def lay_out(
        self, positions: Mapping[str, float], trinkets: Sequence[Trinket], random: Random
    ) -> None:
        """Place snails and trinkets. A snail that is just over the line starts a turn back."""
        self.racing, self.podium = list(positions), []
        for colour, at in positions.items():
            self._shells[colour].take_as(at - (LINE < at < 1))
        places = random.sample(range(1, LAP - 1), len(trinkets))
        self.tokens = []
        for trinket, at in zip(trinkets, places, strict=True):
            self._put_down(trinket, at + 0.5)
        self._shade()

    def position(self, colour: str) -> float:
        return self._shells[colour].turns

    def push(self, colour: str, turns: float, per_second: float = 1.0) -> Script:
        yield from self._shells[colour].roll(turns, per_second, self._shade)

    def touch(self, token: Token, card: set[Trinket]) -> None:
        """Put a trinket on the card or, if that has one already, back behind the snail."""
        if token.trinket in card:
            token.at = (token.at - 1) % LAP
        else:
            card.add(token.trinket)
            self.tokens.remove(token)

    def restock(self, trinkets: Iterable[Trinket], near: float) -> None:
        """Leave just these on the track. Any that come back go just ahead of `near`."""
        short = Counter(trinkets)
        for token in self.tokens[:]:
            short[token.trinket] -= 1
            if short[token.trinket] < 0:
                self.tokens.remove(token)
        for trinket in short.elements():
            self._put_down(trinket, (round(near + 0.1) + 0.5) % LAP)

    def lift(self, colour: str) -> None:
        self.set_podium([*self.podium, colour])

    def set_podium(self, podium: list[str]) -> None:
        self.racing = [each for each in (*self.racing, *self.podium) if each not in podium]
        self.podium = podium
        self._shade()

    @contextmanager
    def in_hand(self) -> Iterator[None]:
        """Snails that are rolled meanwhile are in the air, where the finish beam misses them."""
        racing, self.racing = self.racing, []
        try:
            yield
        finally:
            self.racing = racing
            self._shade()

    def _put_down(self, trinket: Trinket, at: float) -> None:
        taken = {token.number for token in self.tokens if token.trinket == trinket}
        self.tokens.append(Token(trinket, at, next(n for n in itertools.count() if n not in taken)))

    def _shade(self) -> None:
        if self._finish:
            across = any(is_on_the_line(self.position(each)) for each in self.racing)
            self._wiring.set(self._finish, across)


def is_on_the_line(position: float) -> bool:
    return (position - LINE) % LAP < SNAIL


def crosses(at: float, before: float, after: float) -> bool:
    """Whether a snail that rolled from `before` to `after` came up to this place on the lap."""
    return (after - at) // LAP > (before - at) // LAP


def lacking(cards: Iterable[Collection[Trinket]]) -> list[Trinket]:
    return [each for card in cards for each in TRINKETS if each not in card]


class Dice:
    def __init__(self, world: World) -> None:
        self.faces: tuple[str, ...] = ()
        """Empty while they are in somebody's hand."""
        self._random = world.random

    def roll(self, sides: Sequence[str]) -> Script:
        self.faces = tuple(self._random.choices(sides, k=DICE))
        yield _TUMBLING_S

    def count(self, colour: str) -> int:
        return sum(face in (colour, RAINBOW) for face in self.faces)
