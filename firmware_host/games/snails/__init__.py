"""Vroom Vroom, the snail race. Its rules and our rulings are numbered in seeds/vroom-vroom.md."""

from firmware_host.games.corrections import SetTurn
from firmware_host.games.game import Game, Outcome, Refusal
from firmware_host.games.scene import Scene
from firmware_host.games.snails import lights, rules
from firmware_host.games.snails.state import RaceState, Rolled, SetTrinket
from firmware_host.moves import Move


class VroomVroom(Game[RaceState]):
    name = "snails"
    title = "Vroom Vroom"
    colour = "orange"
    actions = (Rolled, SetTrinket, SetTurn)
    state_type = RaceState

    def start(self) -> Outcome[RaceState]:
        return rules.start(self.setup)

    def play(self, state: RaceState, move: Move) -> Outcome[RaceState] | Refusal | None:
        return rules.play(self.setup, state, move)

    def show(self, state: RaceState) -> Scene:
        return lights.show(self.setup, state)

    def fits(self, state: RaceState) -> bool:
        rolls = bool(self.setup.dice_faces) or not self.setup.table_rolls
        return rolls and state.fits(len(self.setup.players))

    def restore(self, earlier: RaceState, now: RaceState) -> RaceState:
        return rules.restore(earlier, now)
