"""Builds a sound journal from all that can be read of a damaged one, and says what was lost."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from firmware_host.journal import current, log, writing
from firmware_host.journal.current import Current
from firmware_host.journal.file import blank
from firmware_host.journal.pages import find_rows
from firmware_host.journal.played import Results
from firmware_host.journal.rows import EVENTS, GAMES, STEPS, Damaged, PastGame, Row
from firmware_host.referee.checkpoint import MOST_STEPS, SavedGame, Step, is_damaged, steps_until


class Salvaged(NamedTuple):
    db: sqlite3.Connection
    """The new journal, which has no name yet."""
    loss: str
    """What is missing from it, in sentences for people."""


def salvage(path: Path, playing: bool = False) -> Salvaged:
    """Leaves the damaged files as they are. A table that is `playing` still has its own game."""
    db = blank()
    try:
        with db:
            return Salvaged(db, _Salvage(db, path).finish(playing))
    except BaseException:
        db.close()
        raise


class _Salvage:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db = db
        self._games: dict[int, Row[PastGame]] = {}
        self._steps: dict[int, Row[Step]] = {}
        self._now = Current()
        self._lost: list[str] = []
        self._undone: set[int] = set()
        self._steps_cut = False
        receipt, logged = log.receipt(path), log.read(path)
        for columns in find_rows(path, logged.pages):
            self._sort(columns)
        index = self._now.index
        (last,) = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()
        saved_at = index.seq if index else self._now.seq
        self._seq = max(last, receipt.seq, saved_at or 0)
        self._behind = saved_at is not None and saved_at < self._seq
        self._spans = index.spans if index else {}
        self._unsure = not index or logged.broken

    def finish(self, playing: bool) -> str:
        """Fill the new journal, and return what was lost."""
        results = self._link_events()
        saved = self._now.saved
        if saved and is_damaged(saved):
            saved = None
        first, last = self._spans.get("games", (0, 0))
        games = results.games(first, self._seq, saved.setup if saved and not self._behind else None)
        for game in games:
            writing.put_game(self._db, game)
        if games_lost := results.lost(first, last):
            self._lost.append("some results")

        steps = self._linked_steps()
        if not (saved or playing) and (self._now.saved or "saved" in self._now.garbled):
            saved = None if games_lost else self._step_back(games, steps)
            self._lost.append("the game's latest moves" if saved else "any game in progress")
        elif self._behind and not playing:
            self._lost.append("the game's latest moves")
        self._keep_steps(steps, saved, playing)

        if "learnt" in self._now.garbled and not playing:
            self._lost.append("whatever the lake had learnt")
        writing.put_current(self._db, saved, self._now.learnt, self._seq)
        known = f"Lost: {'; '.join(self._lost)}." if self._lost else "No loss was found."
        return known + " Other events, results or undo steps may be missing." * self._unsure

    def _sort(self, columns: tuple[Any, ...]) -> None:
        """Take a row for the table whose checks it passes."""
        with suppress(Damaged):
            EVENTS.decode(columns)
            insert = "INSERT OR IGNORE INTO events VALUES (?, ?, CAST(? AS TEXT), CAST(? AS TEXT))"
            self._db.execute(insert, columns)
            return
        with suppress(Damaged):
            game = GAMES.decode(columns)
            if game.seq not in self._games or game.value.places:
                self._games[game.seq] = game
        with suppress(Damaged):
            step = STEPS.decode(columns)
            self._steps[step.seq] = step
            return
        if len(columns) == 2:
            self._now = max(self._now, current.decode(columns[1]), key=_parts_read)

    def _link_events(self) -> Results:
        """Note the gaps among the events, seal the rows across them, and follow the games."""
        first, last = self._spans.get("events", (0, 0))
        self._db.execute("DELETE FROM events WHERE seq < ?", (first,))
        results, gaps, after_gaps = Results(self._games), [], []
        seen = max(0, first - 1)
        for columns in self._db.execute("SELECT * FROM events ORDER BY seq"):
            seq, previous, (wall, record) = EVENTS.decode(columns)
            if previous and previous > seen:
                gaps.append((seen + 1, previous))
                after_gaps.append((wall, record))
                results.gap()
            results.event(wall, record)
            if record["event"] == "move_undone" and isinstance(record.get("undone"), list):
                self._undone.update(seq for seq in record["undone"] if isinstance(seq, int))
            seen = seq
        # Numbers that an earlier salvage found to be lost are not lost again.
        if seen < (last := last if self._spans and not self._behind else self._seq):
            gaps.append((seen + 1, last))
            results.gap()
        for wall, record in after_gaps:
            self._db.execute("DELETE FROM events WHERE seq = ?", (record["seq"],))
            writing.put_event(self._db, wall, {}, record)
        if gaps:
            self._lost.append(_name_events(gaps))
        return results

    def _linked_steps(self) -> list[Step]:
        """The unbroken run of steps that ends with the latest, or with the latest to be found."""
        found = sorted(self._steps.keys() - self._undone)
        below = dict(zip(found[1:], found, strict=False))
        first, seq = self._spans.get("steps", (0, max(found, default=0)))
        steps: list[Step] = []
        while seq >= max(1, first) and (row := self._steps.get(seq)) and len(steps) < MOST_STEPS:
            steps.append(row.value)
            seq = below.get(seq, 0) if row.previous is None else row.previous
        self._steps_cut = seq >= max(1, first) and len(steps) < MOST_STEPS
        return steps[::-1]

    def _step_back(self, games: list[PastGame], steps: list[Step]) -> SavedGame | None:
        """The game as it was before its latest step, which is taken off `steps`."""
        row = self._games.get(games[-1].seq) if games and not games[-1].places else None
        if not (row and steps and steps[-1].seq > row.seq):
            return None
        saved = SavedGame(row.value.setup, steps.pop().state, {})
        return None if is_damaged(saved) else saved

    def _keep_steps(self, steps: list[Step], saved: SavedGame | None, playing: bool) -> None:
        usable = steps_until(saved, steps, is_damaged) if saved else steps if playing else ()
        for step in usable:
            writing.put_step(self._db, step)
        if (saved or playing) and (self._steps_cut or len(usable) < len(steps)):
            self._lost.append("some undo steps")


def _parts_read(found: Current) -> int:
    """A garbled step has none, though it has the same columns."""
    return sum(part is not None for part in (found.saved, found.learnt, found.index))


def _name_events(gaps: list[tuple[int, int]]) -> str:
    first, last = gaps[0][0], gaps[-1][1]
    if len(gaps) > 1:
        return f"{sum(high - low + 1 for low, high in gaps)} events between {first} and {last}"
    return f"event {first}" if first == last else f"events {first} to {last}"
