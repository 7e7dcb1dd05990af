"""The source of a small game, as an outside developer might write it."""

COUNTER = """
from msgspec.structs import replace
from firmware_host.events import *
from firmware_host.games import *
from firmware_host.games.game import put
from firmware_host.moves import *

class Tally(GameState, frozen=True, kw_only=True):
    goals: tuple[int, ...]

class Counter(Game):
    title = "Toy"
    state_type = Tally
    shared_sensors = ()

    def start(self):
        state = self.state_type(player=1, goals=(0,) * len(self.setup.players))
        return Outcome(state, (TurnStarted(1),))

    def play(self, state, move):
        if move == Pressed("one"):
            goals = put(state.goals, state.player, state.goals[state.player - 1] + 1)
            return Outcome(replace(state, goals=goals))
        if move == Pressed("pass"):
            player = self.setup.after(state.player)
            state = replace(state, player=player, turn=state.turn + 1)
            return Outcome(state, (TurnStarted(player),))
        if move == Pressed("flag"):
            return Outcome(replace(state, over=True), (GameOver((state.player,)),))
        return self.two(state) if move == Pressed("two") else None

    def show(self, state):
        return Scene("Play", ring=(Lamp("pink"),))
"""

GATE = """
class Gates(Section, frozen=True):
    gates: dict[str, Pin] = {}
    worth: int = 1

class Goal(Move, frozen=True):
    pass

class Gate(Sensor):
    def sync(self, t, active):
        return []

    def edge(self, t, pin, active):
        return [Goal()] if active else []
"""
"""A section and a sensor, for `before`."""

WITH_GATE = """
section_type = Gates

@classmethod
def own_sensors(cls, table):
    return [Gate(cls.section_of(table).gates.values())]

def play(self, state, move):
    if not isinstance(move, Goal):
        return super().play(state, move)
    return Outcome(replace(state, goals=(state.goals[0] + self.setup.settings.worth, 0)))
"""
"""The `body` that uses them."""
