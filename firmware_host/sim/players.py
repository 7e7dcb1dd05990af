"""What the simulated players of any game do alike.

Those of the built-in games keep their own score, and share no code with the rules, so that a
game which ends with their table equal to the daemon's has tested something.
"""

from abc import ABC, abstractmethod
from typing import Any

from firmware_host.moves import Button
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

_SLIPS = 0.05


class Players(ABC):
    """All the seats of one game. They take over the pieces as the daemon has them."""

    def __init__(self, world: World) -> None:
        now = world.daemon.snapshot()
        self.world = world
        self.random = world.random
        self.setup = now.setup
        self.player = now.state.player
        self.over = now.state.over
        world.set_for = now.game

    @property
    def shown(self) -> Any:
        """The daemon's state, which the lights and the page show."""
        return self.world.daemon.snapshot().state

    @property
    def refereed(self) -> bool:
        return self.setup.level == "referee"

    @abstractmethod
    def turn(self) -> Script:
        """Play one whole turn, from the middle of it if need be."""

    def press(self, button: Button) -> Script:
        yield from self.world.panel.press(button)
        yield self.random.uniform(0.3, 0.6)

    def maybe_slip(self, *wrong: Button) -> Script:
        """Now and then, press the wrong button, and take it back if it counted."""
        if self.random.random() < _SLIPS:
            last = self.world.daemon.snapshot().last_step
            yield from self.press(self.random.choice(wrong))
            if self.world.daemon.snapshot().last_step != last:
                yield from self.press("undo")

    def pass_to(self, player: int) -> Script:
        yield 0.5
        yield from self.press("pass")
        self.player = player
        yield 0.4
