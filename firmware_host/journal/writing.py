"""Adds changes to a journal."""

import sqlite3
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from firmware_host.events import (
    Announcement,
    GameOver,
    GameResumed,
    GameStarted,
    MoveUndone,
    Record,
)
from firmware_host.journal import current, rows
from firmware_host.journal.reading import read_index, read_spans
from firmware_host.journal.rows import GAMES, PastGame
from firmware_host.referee.checkpoint import MOST_STEPS, Change, SavedGame, Step
from firmware_host.sensing.lake.slide.learnt import Learnt


def write(
    db: sqlite3.Connection,
    changes: Sequence[tuple[float, Change]],
    keep_events: int | None = None,
    after_gap: bool = False,
) -> int:
    """Commit changes, each with its wall time, together or not at all. Returns the last `seq`.

    `after_gap` says that changes before these are missing from the journal.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        seq = read_index(db).seq
        if after_gap:
            db.execute("DELETE FROM steps")  # They no longer lead back from the present state.
        for wall, change in changes:
            _add(db, wall, change)
            seq = change.news[-1].seq if change.news else seq
        _bound_steps(db)
        if keep_events:
            _prune(db, seq - keep_events)
        last = changes[-1][1]
        put_current(db, last.saved, last.learnt, seq)
    return seq


def put_current(
    db: sqlite3.Connection, saved: SavedGame | None, learnt: Learnt | None, seq: int
) -> None:
    text = current.encode(saved, learnt, seq, read_spans(db))
    db.execute("REPLACE INTO current VALUES (1, ?)", (text,))


def put_game(db: sqlite3.Connection, game: PastGame) -> None:
    columns = rows.game_columns(game, _before(db, "games", game.seq))
    db.execute("REPLACE INTO games VALUES (?,?,?,?)", columns)


def put_step(db: sqlite3.Connection, step: Step) -> None:
    columns = rows.step_columns(step, _before(db, "steps", step.seq))
    db.execute("REPLACE INTO steps VALUES (?,?)", columns)


def put_event(db: sqlite3.Connection, wall: float, move: dict[str, Any], record: Record) -> None:
    previous = _before(db, "events", record["seq"])
    columns = rows.event_columns(wall, msgspec.json.encode(move), record, previous)
    db.execute("INSERT INTO events VALUES (?,?,?,?)", columns)


def _add(db: sqlite3.Connection, wall: float, change: Change) -> None:
    move = {type(change.move).__name__: change.move} if change.move else {}
    for news in change.news:
        put_event(db, wall, move, news.record())
        _note_result(db, wall, news, change)
        move = {}
    db.executemany("DELETE FROM steps WHERE seq = ?", [(seq,) for seq in change.dropped])
    for step in change.pushed:
        if step.seq not in change.dropped:
            put_step(db, step)


def _note_result(db: sqlite3.Connection, wall: float, news: Announcement, change: Change) -> None:
    begun = PastGame(news.seq, wall, change.saved.setup, None)
    match news.event:
        case GameStarted():
            put_game(db, begun)
            if not change.pushed:
                db.execute("DELETE FROM steps")
        case GameOver(places):
            put_game(db, replace(_playing(db, change) or begun, places=tuple(places)))
        case MoveUndone(undone=undone) if isinstance(change.news[0].event, GameResumed):
            # A new game was taken back. The game that it replaced keeps its result.
            db.executemany("DELETE FROM games WHERE seq = ?", [(seq,) for seq in undone])
        case MoveUndone() if (game := _playing(db, change)) and game.places:
            put_game(db, replace(game, places=None))


def _playing(db: sqlite3.Connection, change: Change) -> PastGame | None:
    """The row of the game that is being played, unless its start was lost."""
    if not (columns := db.execute("SELECT * FROM games ORDER BY seq DESC LIMIT 1").fetchone()):
        return None
    game, setup = GAMES.decode(columns).value, change.saved.setup
    return game if (game.setup.game, game.setup.seed) == (setup.game, setup.seed) else None


def _bound_steps(db: sqlite3.Connection) -> None:
    """Earlier releases kept every step."""
    oldest = "SELECT seq FROM steps ORDER BY seq DESC LIMIT 1 OFFSET ?"
    db.execute(f"DELETE FROM steps WHERE seq < ({oldest})", (MOST_STEPS - 1,))


def _prune(db: sqlite3.Connection, up_to: int) -> None:
    """Drop the oldest events, and the games that ended with them."""
    db.execute("DELETE FROM events WHERE seq <= ?", (up_to,))
    db.execute("DELETE FROM games WHERE seq < ?", (_before(db, "games", up_to + 2),))


def _before(db: sqlite3.Connection, table: str, seq: int) -> int:
    query = f"SELECT coalesce(max(seq), 0) FROM {table} WHERE seq < ?"
    found: int = db.execute(query, (seq,)).fetchone()[0]
    return found
