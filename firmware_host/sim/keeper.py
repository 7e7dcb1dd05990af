"""Keeps a game's virtual pieces with each step and across restarts, and puts them back."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from firmware_host.daemon.side_file import SideFile
from firmware_host.daemon.store import beside
from firmware_host.moves import Pressed
from firmware_host.sim.history import Entry, History, Layout
from firmware_host.sim.pieces import Pieces
from firmware_host.sim.script import Script
from firmware_host.sim.world import World


class _Stored(Struct, frozen=True):
    layout: Layout
    history: History
    barriers: bool
    robots: frozenset[int]


class Keeper:
    """The journal knows only what a real table would, so the pieces have a file beside it."""

    def __init__(self, world: World) -> None:
        self.history = History(seq=world.daemon.snapshot().seq)
        self.robots: frozenset[int] = frozenset()
        """The seats that simulated players have."""
        self._world = world
        self._resumed: Layout | None = None
        self._file = None
        if journal := world.daemon.journal:
            self._file = SideFile(beside(journal.path, ".pieces"), _Stored, "the virtual pieces")
            if journal.last_run.saved and (stored := self._file.read()):
                self._resume(stored)

    def save(self, layout: Layout) -> None:
        if self._file:
            barriers = self._world.lake.river.barriers
            self._file.write(_Stored(layout, self.history, barriers, self.robots))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def set_out(self, pieces: Pieces) -> None:
        """Lay the pieces out afresh and then, if their game was played before, as they were."""
        now = self._world.daemon.snapshot().shown
        layout, self._resumed = self._resumed, None
        if entry := self.history.undone(now):
            layout = entry.before
            self.history.rewind(entry, now)
        if not now.last_step and not (layout and layout.is_of(now)):
            self.history.entries.clear()
        pieces.lay_out()
        if layout and (kept := self._kept_in(layout, pieces)) is not None:
            pieces.restore(kept)

    def take_back(self, entry: Entry, pieces: Pieces) -> Script:
        """Put the pieces as they were before this entry, and undo what is left of its steps."""
        daemon, kept = self._world.daemon, self._kept_in(entry.before, pieces)
        if kept is not None:
            yield from pieces.move_back(kept)
        while entry.gesture and (daemon.snapshot().last_step or 0) > entry.seq:
            yield from pieces.tap(Pressed("undo"))
        self.history.rewind(entry, daemon.snapshot())
        if kept is not None:
            pieces.restore(kept)

    def _kept_in(self, layout: Layout, pieces: Pieces) -> Any:
        """None if the layout is another game's, or was kept in another form."""
        if layout.is_of(self._world.daemon.snapshot().shown):
            with suppress(msgspec.ValidationError):
                return msgspec.convert(layout.pieces, pieces.kept_type)
        return None

    def _resume(self, stored: _Stored) -> None:
        """The file and the journal are written apart, so either may be a move ahead."""
        now = self._world.daemon.snapshot()
        if stored.layout.is_of(now) or not self._world.daemon.table.kiosk.enabled:
            self._world.lake.river.barriers, self.robots = stored.barriers, stored.robots
        if stored.layout.is_of(now):
            self._resumed, self.history = stored.layout, stored.history
            if entry := self.history.undone(now):
                self.history.rewind(entry, now)
            self.history.follow(now, stored.layout, in_gesture=False)
