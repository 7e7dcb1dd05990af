"""Turtle Splash! Its rules and our rulings are numbered in seeds/turtle-splash.md."""

from firmware_host.games.corrections import SetTurn
from firmware_host.games.game import Game, Outcome, Refusal
from firmware_host.games.scene import Scene
from firmware_host.games.turtle import lights, rules
from firmware_host.games.turtle.state import Flipped, SetBall, SetRing, TurtleState
from firmware_host.moves import Move, Zone


class TurtleSplash(Game[TurtleState]):
    name = "turtle"
    title = "Turtle Splash!"
    colour = "cyan"
    actions = (Flipped, SetBall, SetRing, SetTurn)
    state_type = TurtleState

    def start(self) -> Outcome[TurtleState]:
        return rules.start(self.setup)

    def play(self, state: TurtleState, move: Move) -> Outcome[TurtleState] | Refusal | None:
        return rules.play(self.setup, state, move)

    def show(self, state: TurtleState) -> Scene:
        return lights.show(self.setup, state)

    def landing(self, state: TurtleState) -> Zone | None:
        return state.landing.zone if state.landing else None

    def fits(self, state: TurtleState) -> bool:
        return state.fits(len(self.setup.players))

    def restore(self, earlier: TurtleState, now: TurtleState) -> TurtleState:
        return rules.at_rest(earlier)
