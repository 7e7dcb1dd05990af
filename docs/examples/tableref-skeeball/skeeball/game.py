"""The rules, the lights and the phrases."""

from msgspec.structs import replace

from firmware_host.events import Event, GameOver, TurnStarted
from firmware_host.games import Game, GameState, Lamp, Outcome, Phrase, Refusal, Scene, Table
from firmware_host.games.game import GAME_IS_OVER, NOT_IN_THIS_GAME
from firmware_host.games.scene import first
from firmware_host.games.words import several
from firmware_host.moves import Move, Pressed
from skeeball.sensor import Dropped, HoleSensor
from skeeball.settings import MOST_BALLS, Settings

_RING = 24


class Round(GameState, frozen=True, kw_only=True):
    rolls: tuple[int, ...] = ()
    """The points of each ball so far."""


class BallRolled(Event, frozen=True, tag="ball_rolled"):
    player: int
    points: int
    total: int


class SkeeBall(Game[Round]):
    name = "skeeball"
    title = "Skee-ball"
    colour = "purple"
    state_type = Round
    player_counts = (1,)
    section_type = Settings
    shared_sensors = ()
    own_segments = {"balls": MOST_BALLS}
    terminal_lines = {"ball_rolled": "{who} scores {points}, which makes {total}"}
    page_folder = "page"
    virtual_pieces = "skeeball.virtual:Ramp"
    simulated_players = "skeeball.virtual:Roller"

    @classmethod
    def own_sensors(cls, table: Table) -> list[HoleSensor]:
        return [HoleSensor(hole) for hole in cls.section_of(table).holes]

    @property
    def settings(self) -> Settings:
        settings: Settings = self.setup.settings
        return settings

    def start(self) -> Outcome[Round]:
        return Outcome(Round(player=1), (TurnStarted(1),))

    def play(self, state: Round, move: Move) -> Outcome[Round] | Refusal | None:
        match move:
            case Dropped() | Pressed() if state.over:
                return GAME_IS_OVER
            case Dropped(points):
                return self._roll(state, points)
            case Pressed("pass"):  # No sensor sees a ball that misses every hole.
                return self._roll(state, 0)
            case Pressed():
                return NOT_IN_THIS_GAME
        return None

    def show(self, state: Round) -> Scene:
        """The ring fills towards the best possible score, and `balls` counts down."""
        player, total, left = self.setup.player(1), sum(state.rolls), self._left(state)
        best = self.settings.balls * max(hole.points for hole in self.settings.holes)
        filled = round(_RING * total / best)
        return Scene(
            f"{total} points" if state.over else f"{total} points, {several(left, 'ball')} to go",
            ring=tuple(Lamp(player.colour, "on" if n < filled else "dim") for n in range(_RING)),
            own={"balls": first((Lamp("white"),) * left, MOST_BALLS)},
            party=state.over,
        )

    def phrase_for(self, state: Round, event: Event) -> Phrase | None:
        match event:
            case TurnStarted():
                return Phrase(f"You have {several(self.settings.balls, 'ball')}.")
            case BallRolled(points=points):
                return Phrase(f"{points}!" if points else "Never mind.")
            case GameOver():
                return Phrase(f"You scored {sum(state.rolls)}. Well played!", waits=True)
        return None

    def score_list(self, state: Round) -> list[int]:
        return [sum(state.rolls)]

    def page_facts(self, state: Round) -> dict[str, int]:
        return {"left": self._left(state)}

    def _left(self, state: Round) -> int:
        return self.settings.balls - len(state.rolls)

    def _roll(self, state: Round, points: int) -> Outcome[Round]:
        state = replace(state, rolls=(*state.rolls, points))
        rolled = BallRolled(1, points, sum(state.rolls))
        if self._left(state):
            return Outcome(state, (rolled,))
        return Outcome(replace(state, over=True), (rolled, GameOver((1,))))
