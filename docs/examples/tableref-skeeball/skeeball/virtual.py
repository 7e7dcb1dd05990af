"""The ramp in the simulator. Like a real one, it reaches the table only through its pins."""

from typing import Annotated, Any

from msgspec import Meta

from firmware_host.sim.gestures import Gesture
from firmware_host.sim.pieces import Pieces
from firmware_host.sim.players import Players
from firmware_host.sim.script import Script
from firmware_host.sim.world import World
from skeeball.settings import Hole


class Roll(Gesture, frozen=True):
    hole: Annotated[int, Meta(ge=0)]


class Ramp(Pieces):
    gestures = (Roll,)
    rolling_to: int | None = None

    def awaited(self) -> str:
        return "roll"

    def begin(self, gesture: Gesture) -> Script | None:
        holes = self.setup.settings.holes
        if not isinstance(gesture, Roll) or gesture.hole >= len(holes):
            return None
        self.rolling_to = gesture.hole
        return _roll(self.world, holes[gesture.hole])

    def suggest(self) -> Gesture:
        return Roll(self.world.random.randrange(len(self.setup.settings.holes)))

    def tidy(self) -> None:
        self.rolling_to = None

    def view(self) -> dict[str, Any]:
        return {"rolling_to": self.rolling_to}


class Roller(Players):
    def turn(self) -> Script:
        yield from _roll(self.world, self.random.choice(self.setup.settings.holes))
        self.over = self.shown.over


def _roll(world: World, hole: Hole) -> Script:
    yield 0.6
    try:
        world.wiring.set(hole.pin, True)
        yield 0.04
    finally:
        world.wiring.set(hole.pin, False)
    yield 0.3
