"""The journal's file: one SQLite database, whose `user_version` is its format."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from firmware_host.errors import UserError
from firmware_host.events import Record
from firmware_host.games import Setup
from firmware_host.referee.memory import Change, Saved, Step
from firmware_host.sensing.slide.learnt import Learnt

FORMAT = 1
UNREADABLE = OSError, sqlite3.Error, msgspec.DecodeError
"""What reading raises when the disk or the file is at fault."""

_SCHEMA = f"""
BEGIN;
CREATE TABLE events (seq INTEGER PRIMARY KEY, wall REAL NOT NULL, move TEXT, record TEXT NOT NULL);
CREATE TABLE games (seq INTEGER PRIMARY KEY, wall REAL NOT NULL, setup TEXT NOT NULL, places TEXT);
CREATE TABLE steps (seq INTEGER PRIMARY KEY, step TEXT NOT NULL);
CREATE TABLE current (only INTEGER PRIMARY KEY CHECK (only = 1), saved TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Kept(Struct, frozen=True):
    """What a journal gives back at start-up."""

    seq: int = 0
    saved: Saved | None = None
    steps: tuple[Step, ...] = ()
    learnt: Learnt | None = None


class _Lake(Struct, frozen=True):
    """Stored as one more key of the saved game, which releases that do not learn pass over."""

    learnt: Learnt | None = None


class PastGame(Struct, frozen=True):
    seq: int
    """Its `game_started` event's number."""
    wall: float
    """When it started, by a clock that may have been wrong. Nothing is ordered by it."""
    setup: Setup
    places: tuple[int, ...] | None


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """Open a journal without changing it, even on a read-only disk. None if it is yet empty."""
    if not path.exists():
        yield None
        return
    # With no write-ahead log nobody is writing, and `immutable` keeps SQLite from making one.
    mode = "mode=ro" if beside(path, "-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as db:
        version = _version(db)
        if version > FORMAT:
            cause = f"this journal has format {version}, and this tableref reads up to {FORMAT}"
            raise UserError(path, cause, "Upgrade tableref, or give another --state folder.")
        yield db if version else None


def open_to_write(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    try:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose commits in a power cut.
        db.execute("PRAGMA cache_size = -512")
        if not _version(db):
            db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db


def load(path: Path) -> Kept:
    """Reads only the game in progress, so start-up does not slow as the journal grows."""
    with reading(path) as db:
        if not db or not (row := db.execute("SELECT saved FROM current").fetchone()):
            return Kept()
        steps = db.execute("SELECT step FROM steps ORDER BY seq")
        return Kept(
            db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0],
            msgspec.json.decode(row[0], type=Saved),
            tuple(msgspec.json.decode(step, type=Step) for (step,) in steps),
            msgspec.json.decode(row[0], type=_Lake).learnt,
        )


def events(path: Path, after: int = 0, limit: int = -1) -> Iterator[tuple[float, Record]]:
    """Events in order, each with the wall clock's time of its commit."""
    with reading(path) as db:
        query = "SELECT wall, record FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
        for wall, record in db.execute(query, (after, limit)) if db else ():
            yield wall, msgspec.json.decode(record)


def games(path: Path, before: int | None = None, limit: int = -1) -> Iterator[PastGame]:
    """Games, the latest first."""
    with reading(path) as db:
        query = "SELECT * FROM games WHERE seq < ? ORDER BY seq DESC LIMIT ?"
        rows = db.execute(query, (2**62 if before is None else before, limit)) if db else ()
        for seq, wall, setup, places in rows:
            podium = tuple(msgspec.json.decode(places)) if places else None
            yield PastGame(seq, wall, msgspec.json.decode(setup, type=Setup), podium)


def write(db: sqlite3.Connection, changes: Sequence[tuple[float, Change]]) -> None:
    """Add changes, each with its wall time, to the caller's transaction."""
    for wall, change in changes:
        move = change.move and _text({type(change.move).__name__: change.move})
        for record in change.records:
            db.execute(
                "INSERT INTO events VALUES (?,?,?,?)", (record["seq"], wall, move, _text(record))
            )
            _note_result(db, wall, record, change)
            move = None
        db.executemany(
            "REPLACE INTO steps VALUES (?,?)", [(s.seq, _text(s)) for s in change.pushed]
        )
        db.executemany("DELETE FROM steps WHERE seq = ?", [(seq,) for seq in change.dropped])
    last = changes[-1][1]
    current = asdict(last.saved) | asdict(_Lake(last.learnt))
    db.execute("REPLACE INTO current VALUES (1, ?)", (_text(current),))


def forget_steps(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM steps")


def prune(db: sqlite3.Connection, keep: int) -> None:
    """Drop all but the last events, and the games that ended before them."""
    last = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
    db.execute("DELETE FROM events WHERE seq <= ?", (last - keep,))
    older = "DELETE FROM games WHERE seq < (SELECT max(seq) FROM games WHERE seq <= ?)"
    db.execute(older, (last - keep + 1,))


def _note_result(db: sqlite3.Connection, wall: float, record: Record, change: Change) -> None:
    latest = "UPDATE games SET places = ? WHERE seq = (SELECT max(seq) FROM games)"
    match record["event"]:
        case "game_started":
            row = record["seq"], wall, _text(change.saved.setup)
            db.execute("INSERT INTO games VALUES (?,?,?,NULL)", row)
            if not change.pushed:
                forget_steps(db)
        case "game_over":
            db.execute(latest, (_text(record["places"]),))
        case "move_undone" if change.records[0]["event"] == "game_resumed":
            # A new game was taken back. The game that it replaced keeps its result.
            db.executemany("DELETE FROM games WHERE seq = ?", [(n,) for n in record["undone"]])
        case "move_undone":
            db.execute(latest, (None,))


def _version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
