"""What a referee can be started from, and what it hands over to be kept.

These types are stored in journals and recordings, so a field added later needs a default.
"""

from typing import Any

from msgspec import Struct, field

from firmware_host.events import Announcement, Fault, Speech
from firmware_host.games import NewGame, Setup
from firmware_host.games.table_actions import Entrant
from firmware_host.moves import Move
from firmware_host.sensing.slide.learnt import Learnt
from firmware_host.table.sound import Volume

MOST_STEPS = 1000
"""How far back `undo` reaches. A game at `lights` level never ends, so there must be a limit."""


class Replaced(Struct, frozen=True):
    """The game that a new one took the place of."""

    setup: Setup
    angles: dict[str, float]
    """Where its shells stood, before the new game took them to be lined up."""


class Step(Struct, frozen=True, omit_defaults=True):
    """One step that `undo` can take back."""

    state: Any
    """The game's state before it."""
    seq: int
    """Its first event's number, which also names the step."""
    events: int
    replaced: Replaced | None = None
    """Given if the step began a game. Then `state` and the earlier steps are the old game's."""


class SavedGame(Struct, frozen=True, omit_defaults=True):
    """A game in progress, with the angle of each shell."""

    setup: Setup
    state: Any
    angles: dict[str, float]
    abandoned: bool = False
    """A kiosk has given up on it, so it is not to be resumed."""

    @property
    def ended(self) -> bool:
        """Whether a game that has been read from the journal is over, or abandoned."""
        return self.abandoned or bool(isinstance(self.state, dict) and self.state.get("over"))


class Change(Struct, frozen=True):
    """One move's lasting effects, to be stored together or not at all."""

    move: Move | None
    news: tuple[Announcement, ...]
    saved: SavedGame
    pushed: tuple[Step, ...] = ()
    dropped: tuple[int, ...] = ()
    """Steps that can no longer be undone. A `game_started` that pushes none drops them all."""
    learnt: Learnt | None = None
    speech: Speech | None = None

    @property
    def lasts(self) -> bool:
        """False if it is only something to say, such as a choice of the menu."""
        return bool(self.news) or self.speech is None


class Checkpoint(Struct, frozen=True, omit_defaults=True):
    """What a referee starts from. With the table file and the inputs, it decides every event."""

    preset: NewGame
    """The game to start when there is none to resume, and after a kiosk's idle display."""
    saved: SavedGame | None = None
    steps: tuple[Step, ...] = ()
    t: float = 0.0
    seq: int = 0
    seed: int = 0
    levels: dict[str, int] = {}
    nodes: dict[str, float | None] = {}
    faults: tuple[Fault, ...] | None = None
    """Given when a running referee is being continued: nothing is announced again."""
    idle: bool = False
    last_activity: float | None = field(default=None, name="stirred")
    """When somebody last played, which a kiosk needs to know."""
    robot_moving: bool = False
    learnt: Learnt | None = None
    """What the table has learnt of its lake, which outlasts any one game."""
    volume: Volume | None = None
    """What people have chosen in place of the table file's."""
    laid_out: bool = False
    flags: str | None = None
    """With `laid_out`, for each new game's `Setup`."""
    family: NewGame | None = None
    absent: tuple[Entrant, ...] = ()
    """With `family`, for the `Setup` of the preset, if no game is resumed."""
    set_aside: bool = False
    """The preset is to replace `saved` at once, so that `undo` can bring that game back."""
    has_screen: bool = False
    """The page is on, and has every button. A recording leaves out `[web]`."""
    old_rules: bool = False
    """For old recordings: a family's menu offers every level, and a kiosk waits for `pass`."""
    lax_kiosk: bool = False
    """For old recordings: the menu offers games that nobody can win, and new games zero shells."""
