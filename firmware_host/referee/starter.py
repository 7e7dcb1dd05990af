"""Puts a game on the table: a new one, a stored one, or the one that a new game replaced."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from firmware_host.errors import UserError
from firmware_host.games import Game, GameType, Refusal, Setup, find_game
from firmware_host.moves import Move
from firmware_host.referee.match import Match
from firmware_host.referee.memory import Replaced, Saved, Step
from firmware_host.referee.saved import recoloured
from firmware_host.sensing.senses import Senses
from firmware_host.table import Table


class Starter:
    """Changes the match's game, and keeps the shells' angles in step with it."""

    def __init__(
        self, table: Table, games: Collection[GameType], match: Match, senses: Senses
    ) -> None:
        self._table = table
        self._games = games
        self._match = match
        self._senses = senses
        self._playing = False

    def begin(self, setup: Setup, move: Move, lined_up: bool = True) -> Refusal | None:
        """Start a game. Except on a kiosk, `undo` can bring back the one that it replaces."""
        try:
            game = find_game(setup.game, self._games)
        except UserError as error:
            return Refusal("bad_setup", error.cure)
        replaced = None
        if self._playing and not self._table.kiosk.enabled:
            replaced = Replaced(self._match.game.setup, self._senses.angles())
        for shell in self._senses.shells.values() if lined_up else ():
            shell.zero()
        self._senses.lake.review(None)
        self._match.begin(game(replace(setup, game=game.name)), move, replaced)
        self._take_over()
        return None

    def resume(self, saved: Saved, steps: Sequence[Step]) -> None:
        if self._table.kiosk.enabled:
            steps = steps[max((n for n, step in enumerate(steps, 1) if step.replaced), default=0) :]
        self._match.resume(self._revive(saved.setup, saved.angles), saved.state, steps)
        self._take_over()

    def bring_back(self, replaced: Replaced, move: Move) -> None:
        """Take back the start of the present game."""
        self._senses.lake.review(None)
        self._match.undo(move, self._revive(replaced.setup, replaced.angles))
        self._take_over()

    def show_shells(self) -> None:
        """Tell the game which shells can be seen, and where they stand."""
        self._match.play(self._senses.encoders)
        for shell in self._senses.shells.values():
            self._match.play(shell.standing)

    def _revive(self, setup: Setup, angles: dict[str, float]) -> Game[Any]:
        """Make an earlier game again, with its angles added to whatever has been rolled since."""
        setup, angles = recoloured(self._table, setup, angles)
        for colour, shell in self._senses.shells.items():
            shell.turn_by(angles.get(colour, 0.0))
        return find_game(setup.game, self._games)(setup)

    def _take_over(self) -> None:
        self._playing = True
        self.show_shells()
