"""The four dice."""

from collections.abc import Sequence

from firmware_host.games.snails.state import DICE, RAINBOW
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

_TUMBLING_S = 0.8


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
