"""Looks after one journal for one run: reads it, saves to it, and salvages it when it must."""

import logging
import sqlite3
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from firmware_host.events import Announcement, LakeForgotten, MoveUndone
from firmware_host.journal import file, log, past
from firmware_host.journal.reading import LastRun, load, read_last_run
from firmware_host.journal.rows import Damaged
from firmware_host.journal.salvage import Salvaged, salvage
from firmware_host.journal.writing import write
from firmware_host.referee.checkpoint import Change
from firmware_host.sensing.lake.slide.learnt import Learnt
from firmware_host.systemd import notify

_log = logging.getLogger(__name__)

_LONGEST_SALVAGE_US = 3600 * 10**6


class Keeper:
    """One thread may use it at a time. Its methods raise what is in `file.UNREADABLE`."""

    def __init__(
        self, path: Path, keep_events: int | None, on_damage: Callable[[str], None]
    ) -> None:
        self.shift = 0
        """How far the journal's numbers are ahead of the referee's.

        A table that cannot read its journal starts from 1, and its events must later follow
        those that were there.
        """
        self.settled = True
        """Whether the main file has every commit."""
        self._path, self._keep_events = path, keep_events
        self._on_damage = on_damage
        self._db: sqlite3.Connection | None = None
        self._seq = 0
        self._seen: tuple[int, ...] | None = None
        self._after_gap = self._just_salvaged = False
        self._salvaged: Salvaged | None = None
        """Waits here while the disk will not take it."""
        self._learnt_before: Learnt | None = None

    def start(self) -> LastRun:
        last_run = self._read(playing=False)
        self._seq = last_run.seq
        return last_run

    def save(self, changes: Sequence[tuple[float, Change]], after_gap: bool) -> None:
        """Commit changes, each with its wall time. `after_gap` says that some were dropped."""
        self._after_gap |= after_gap
        try:
            self._write(changes)
        except Damaged:
            if self._just_salvaged:
                raise  # Doing it again would only fill the disk.
            self._salvage(playing=True)
            self._write(changes)
        self.settle()

    def settle(self) -> None:
        """Bring the main file up to date, so that a copy of it alone is whole."""
        if self._db:
            self.settled = log.empty(self._db, self._path, self._seq)
            with suppress(OSError):
                self._seen = self._look()

    def check(self) -> None:
        """Read the whole journal, and salvage it if it is damaged."""
        try:
            deque(chain(past.events(self._path), past.games(self._path)), maxlen=0)
        except Damaged:
            if not self._salvaged:
                self._salvage(playing=True)

    def close(self) -> None:
        self.disconnect()
        if self._salvaged:
            self._salvaged.db.close()

    def disconnect(self) -> None:
        self.settled = True  # There is no more to be done about it.
        if self._db:
            self._db.close()
            self._db = None

    def renumber(self, news: Announcement) -> Announcement:
        """One of the referee's events, as the journal numbers it."""
        if not (shift := self.shift):
            return news
        if isinstance(event := news.event, MoveUndone):
            event = replace(event, undone=tuple(seq + shift for seq in event.undone))
        return replace(news, seq=news.seq + shift, event=event)

    def _read(self, playing: bool) -> LastRun:
        try:
            last_run = load(self._path)
        except Damaged:
            return self._salvage(playing)
        self._seen = self._look()
        return last_run

    def _salvage(self, playing: bool) -> LastRun:
        self.disconnect()
        if not playing:
            notify(f"EXTEND_TIMEOUT_USEC={_LONGEST_SALVAGE_US}")  # Or systemd would start it anew.
        self._salvaged = salvaged = salvage(self._path, playing)
        last_run = read_last_run(salvaged.db)
        self._seen = self._look()
        try:
            self._put_salvaged_in_place(salvaged)
        except file.UNREADABLE:
            waiting = f"{self._path.name} is left as it is until the disk can be written."
            self._on_damage(f"The journal is damaged. {salvaged.loss} {waiting}")
        return last_run

    def _put_salvaged_in_place(self, salvaged: Salvaged) -> None:
        aside = file.replace_damaged(self._path, salvaged.db)
        salvaged.db.close()
        self._salvaged, self._just_salvaged = None, True
        self._on_damage(
            f"The journal was damaged. {salvaged.loss} The old file is kept as {aside}."
        )
        self._seen = self._look()

    def _write(self, changes: Sequence[tuple[float, Change]]) -> None:
        if self._seen != self._look():
            self._catch_up()
        if self._salvaged:
            self._put_salvaged_in_place(self._salvaged)
        if any(isinstance(each.event, LakeForgotten) for _, it in changes for each in it.news):
            self._learnt_before = None
        with file.naming_damage():
            self._db = self._db or file.open_to_write(self._path)
            stored = [(wall, self._as_stored(change)) for wall, change in changes]
            self._seq = write(self._db, stored, self._keep_events, self._after_gap)
        self._after_gap = self._just_salvaged = False

    def _catch_up(self) -> None:
        """Carry on after a file that could not be read before, or that somebody has changed."""
        self.close()
        self._salvaged = None
        last_run = self._read(playing=True)
        seen, self._seen = self._seen, None
        if last_run.seq > self._seq:
            if self._salvaged:
                self._put_salvaged_in_place(self._salvaged)
            copy = file.keep_copy(self._path)  # Its game in progress is about to be replaced.
            _log.warning("The journal can be read again. It is also kept as it was, as %s.", copy)
            self.shift += last_run.seq - self._seq
            self._learnt_before, seen = last_run.learnt, self._look()
        self._after_gap |= last_run.seq != self._seq
        self._seq, self._seen = max(self._seq, last_run.seq), seen

    def _as_stored(self, change: Change) -> Change:
        before, now = self._learnt_before, change.learnt
        if before and (not now or (now.lake == before.lake and now.flicks < before.flicks)):
            change = replace(change, learnt=before)
        return replace(
            change,
            news=tuple(map(self.renumber, change.news)),
            pushed=tuple(replace(step, seq=step.seq + self.shift) for step in change.pushed),
            dropped=tuple(seq + self.shift for seq in change.dropped),
        )

    def _look(self) -> tuple[int, ...]:
        """Changes if the file is deleted, replaced or written to."""
        if file.size(self._path) is None:
            return ()
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
