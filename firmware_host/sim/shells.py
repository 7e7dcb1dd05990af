"""Snails' shells, and the encoders that turn with them."""

import math
from collections.abc import Callable

from firmware_host.sim.script import Script
from firmware_host.sim.wiring import Wiring
from firmware_host.table.schema import Snail

_GRAY = ((0, 0), (1, 0), (1, 1), (0, 1))
_STEPS_A_TURN = 96
"""A shell rolls at least this finely, however coarse its encoder."""


class Shell:
    def __init__(self, snail: Snail, wiring: Wiring) -> None:
        self._snail = snail
        self._wiring = wiring
        counts = snail.counts_per_turn if snail.a else _STEPS_A_TURN
        self._steps_a_count = math.ceil(_STEPS_A_TURN / counts)
        self._steps_a_turn = counts * self._steps_a_count
        self._steps = 0
        self._line = 0.0

    @property
    def turns(self) -> float:
        """How far it has rolled. Whole numbers are line-ups."""
        return self._steps / self._steps_a_turn - self._line

    @property
    def step(self) -> float:
        """The least that it can roll."""
        return 1 / self._steps_a_turn

    def take_as(self, turns: float) -> None:
        """Say how it stands now, without moving it: 0 at the start of a race."""
        self._line += self.turns - turns

    def roll(
        self, turns: float, per_second: float = 1.0, each_step: Callable[[], None] = lambda: None
    ) -> Script:
        for _ in range(round(abs(turns) * self._steps_a_turn)):
            self._steps += 1 if turns > 0 else -1
            self._signal()
            each_step()
            yield 1 / (per_second * self._steps_a_turn)

    def _signal(self) -> None:
        snail = self._snail
        steps = -self._steps if snail.reverse else self._steps
        if snail.a and snail.b:
            a, b = _GRAY[round(steps / self._steps_a_count) % 4]
            self._wiring.drive(snail.a, a)
            self._wiring.drive(snail.b, b)
        elif snail.sda:
            self._wiring.set_angle(snail.sda, steps / self._steps_a_turn)
