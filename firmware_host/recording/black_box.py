"""The last minutes of input, always at hand for a bug report."""

import copy
from collections import deque
from typing import TextIO

from firmware_host.inputs import Input, NodeReport
from firmware_host.recording.tape import Tape
from firmware_host.referee.memory import Checkpoint
from firmware_host.referee.referee import Referee

_REELS = 4
_REEL_S = 120.0
_REEL_INPUTS = 10_000
_QUIET_S = 0.75
"""Long enough for every debounce and doubled press to be over."""


class BlackBox:
    """Keeps a few reels of inputs, each with the state that it began in, and drops the oldest.

    A reel is changed in a quiet moment if one comes, so that replay starts between moves.
    """

    def __init__(self, referee: Referee, start: Checkpoint) -> None:
        self._referee = referee
        self._reels: deque[tuple[Checkpoint, list[Input]]] = deque([(start, [])], _REELS)
        self._last_activity = start.t

    def write(self, given: Input) -> None:
        """Call this just before the referee takes an input."""
        start, inputs = self._reels[-1]
        due = len(inputs) >= _REEL_INPUTS or given.t - start.t >= _REEL_S
        overdue = len(inputs) >= 2 * _REEL_INPUTS
        if overdue or (due and given.t - self._last_activity >= _QUIET_S):
            self._referee.advance(given.t)
            if overdue or not self._referee.busy:
                inputs = []
                self._reels.append((self._referee.checkpoint(), inputs))
        inputs.append(given)
        if not isinstance(given, NodeReport) or given.edges or given.counts:
            self._last_activity = given.t

    def copy(self) -> "BlackBox":
        """The reels as they are now, to be saved on another thread."""
        twin = copy.copy(self)
        twin._reels = deque((start, inputs[:]) for start, inputs in self._reels)
        return twin

    def save(self, out: TextIO, until: float) -> None:
        tape = Tape(out, self._referee.table, self._reels[0][0])
        for _, inputs in self._reels:
            for given in inputs:
                tape.write(given)
        tape.run_to(until)
