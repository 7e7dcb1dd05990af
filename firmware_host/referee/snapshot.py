"""What the rest of the program may know of the referee."""

from typing import Any

from msgspec import Struct

from firmware_host.events import Fault
from firmware_host.games import Scene, Setup
from firmware_host.referee.guard import GuardedGame
from firmware_host.sensing.readings import Readings


class Snapshot(Struct, frozen=True):
    """The table at one moment. Nothing in it changes later, and nothing in it changes the table."""

    seq: int
    """The number of the last event."""
    game: GuardedGame
    """The same object for as long as the same game is on."""
    state: Any
    places: tuple[int, ...]
    """The result, once the game is over."""
    last_step: int | None
    """The `seq` of the step that `undo` would take back."""
    scene: Scene
    menu: str | None
    """The choice that the menu shows, if it is open."""
    volume: int
    idle: bool
    """A kiosk is waiting for visitors."""
    faults: tuple[Fault, ...]
    sensors: Readings

    @property
    def setup(self) -> Setup:
        return self.game.setup

    @property
    def menu_open(self) -> bool:
        return self.menu is not None

    def has_fault(self, kind: str, subject: str) -> bool:
        return any((fault.kind, fault.subject) == (kind, subject) for fault in self.faults)
