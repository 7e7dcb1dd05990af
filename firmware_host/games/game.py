"""What the referee asks of a game: state and a move in, state and events out."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from firmware_host.events import Event
from firmware_host.games.scene import Scene
from firmware_host.moves import Action, Move, Zone
from firmware_host.table.schema import Board, Level, Play


class Player(Struct, frozen=True):
    name: str
    colour: str
    board: Board | None = None
    """This player's Turtle Splash! board, if the table knows what is on it."""


class Setup(Struct, frozen=True):
    """What is settled before a game starts. Players count from 1, in seating order."""

    game: str
    level: Level
    players: tuple[Player, ...]
    first: int = 1
    auto_pass: bool = False
    table_rolls: bool = False
    dice_faces: tuple[str, ...] = ()
    seed: int = 0
    """A game's only source of chance, so that undo and replay meet the same dice again."""
    preset: Play | None = None
    """The table file's `[play]` section, as it was when the game began."""

    @property
    def seats(self) -> range:
        return range(1, len(self.players) + 1)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(player.name for player in self.players)

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(player.colour for player in self.players)

    def player(self, seat: int) -> Player:
        return self.players[seat - 1]

    def after(self, seat: int) -> int:
        return seat % len(self.players) + 1


class GameState(Struct, frozen=True, kw_only=True):
    """What every game keeps. States are stored, so a field added later needs a default."""

    player: int
    turn: int = 1
    """Rises with every change of turn."""
    over: bool = False


S = TypeVar("S", bound=GameState)
T = TypeVar("T")


class Outcome(Struct, Generic[S], frozen=True):
    state: S
    events: tuple[Event, ...] = ()
    step: bool = True
    """Whether `undo` stops here. What the table only notices, like a rolling shell, is no step."""


class Refusal(Struct, frozen=True):
    """A move that is not allowed. Children play out of turn all the time, so it is no error."""

    reason: str
    message: str
    about: tuple[str, ...] = ()
    hint: Scene | None = None
    """Its `ring` and `rows` are shown for a moment, in place of the usual gentle "no"."""
    state: Any = None
    """The state to go on from, if the move must be remembered all the same. It is no step."""


GAME_IS_OVER = Refusal("game_over", "The game is over.")
NOT_IN_THIS_GAME = Refusal("not_in_this_game", "That does nothing in this game.")
NOT_AT_THIS_LEVEL = Refusal("not_at_this_level", "The table keeps no score at this level.")
NO_SUCH_PLAYER = Refusal("no_such_player", "Nobody is playing in that seat.")


class Game(ABC, Generic[S]):
    """A game's rules, button meanings and lights. Its methods are pure functions of the state."""

    name: ClassVar[str]
    title: ClassVar[str]
    colour: ClassVar[str] = "white"
    """Stands for the game in the panel's menu."""
    actions: ClassVar[tuple[type[Action], ...]] = ()
    """What the page may send, beyond button presses."""
    state_type: ClassVar[type[Any]]

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def start(self) -> Outcome[S]:
        """The first state, and the events that open the first turn."""

    @abstractmethod
    def play(self, state: S, move: Move) -> Outcome[S] | Refusal | None:
        """Answer any move but `undo`. None means that the move is of no interest."""

    @abstractmethod
    def show(self, state: S) -> Scene:
        """What the lights say."""

    def landing(self, state: S) -> Zone | None:
        """The zone that stands for this turn's flick, so that the lake learns from corrections."""
        return None

    def fits(self, state: S) -> bool:
        """Whether a stored state could be this game's. One that could not is not resumed."""
        return True

    def restore(self, earlier: S, now: S) -> S:
        """Go back to `earlier`, keeping from `now` whatever cannot be taken back.

        After a restart, it is called with the stored state as both.
        """
        return earlier


def put(values: tuple[T, ...], place: int, value: T) -> tuple[T, ...]:
    """A copy with one item changed. Like players and rows, `place` counts from 1."""
    return (*values[: place - 1], value, *values[place:])
