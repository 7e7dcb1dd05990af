"""Opening, making and replacing the journal's file."""

import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from firmware_host.errors import UserError
from firmware_host.journal.rows import Damaged

FORMAT = 1
PAGE = 4096
UNREADABLE = OSError, sqlite3.Error, Damaged
"""What reading raises when the disk or the file is at fault."""

_SCHEMA = (
    "CREATE TABLE events"
    " (seq INTEGER PRIMARY KEY, wall REAL NOT NULL, move TEXT, record TEXT NOT NULL)",
    "CREATE TABLE games"
    " (seq INTEGER PRIMARY KEY, wall REAL NOT NULL, setup TEXT NOT NULL, places TEXT)",
    "CREATE TABLE steps (seq INTEGER PRIMARY KEY, step TEXT NOT NULL)",
    "CREATE TABLE current (only INTEGER PRIMARY KEY CHECK (only = 1), saved TEXT NOT NULL)",
)
_MOST_FORMATS = 1_000_000
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_TOOBIG,
}


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def size(path: Path) -> int | None:
    """None if there is no such file. Unlike `Path.exists`, it never hides the disk's errors."""
    try:
        return path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def naming_damage() -> Iterator[None]:
    """Raise Damaged in place of each error of SQLite's that blames the file's content."""
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            raise Damaged(str(error)) from error
        raise
    except (UnicodeDecodeError, MemoryError) as error:  # From a garbled name, or length.
        raise Damaged("its tables are garbled") from error


@contextmanager
def open_to_read(path: Path) -> Iterator[sqlite3.Connection | None]:
    """One view of a journal, which changes nothing, even on a read-only disk. None if it is absent.

    Keep it short: while it lasts, new commits cannot be moved into the main file.
    """
    length, log = size(path), size(beside(path, "-wal"))
    if length is None and not log:
        yield None
        return
    if not length:  # SQLite would take this for a new database, and delete its log.
        raise Damaged("it is empty")
    # With no write-ahead log nobody is writing, and `immutable` keeps SQLite from making one.
    uri = f"{path.absolute().as_uri()}?{'immutable=1' if log is None else 'mode=ro'}"
    with naming_damage(), closing(sqlite3.connect(uri, uri=True)) as db:
        db.text_factory = bytes
        db.execute("BEGIN")
        _check_format(db, path)
        yield db


def open_to_write(path: Path) -> sqlite3.Connection:
    if size(path) is None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(blank()) as empty:
            # So an empty file is never one that was just begun.
            draft_of(empty, path).replace(path)
    # SQLite would open a read-only file, and leave a read-only log that outlasts the cure.
    path.open("r+b").close()
    db = sqlite3.connect(path)
    try:
        db.text_factory = bytes
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose commits in a power cut.
        db.execute("PRAGMA secure_delete = ON")  # Or salvage would find deleted rows.
        db.execute("PRAGMA cache_size = -128")  # In KiB. A commit touches only a few pages.
    except sqlite3.Error:
        db.close()
        raise
    return db


def blank() -> sqlite3.Connection:
    """An empty journal of no name, which spills from memory into a temporary file."""
    db = sqlite3.connect("", check_same_thread=False)
    db.text_factory = bytes
    db.execute(f"PRAGMA page_size = {PAGE}")
    db.execute("PRAGMA secure_delete = ON")
    db.executescript(";".join((*_SCHEMA, f"PRAGMA user_version = {FORMAT}")))
    return db


def replace_damaged(path: Path, salvaged: sqlite3.Connection) -> Path:
    """Put a salvaged journal in place of the damaged files. Returns where they are kept."""
    draft, aside = draft_of(salvaged, path), _unused(path, "damaged")
    # The log first: left behind, it would be replayed into the new journal.
    for ending in ("-wal", "-shm"):
        with suppress(FileNotFoundError):
            beside(path, ending).rename(beside(aside, ending))
    with suppress(FileNotFoundError):
        try:
            aside.hardlink_to(path)  # So that a power cut never finds the folder without a journal.
        except OSError:
            path.rename(aside)
    draft.replace(path)
    sync(path.parent)
    return aside if aside.exists() else beside(aside, "-wal")


def keep_copy(path: Path) -> Path:
    """Copy a sound journal to a file beside it, and return that."""
    with open_to_read(path) as db:
        assert db
        return draft_of(db, path).replace(_unused(path, "earlier"))


def draft_of(source: sqlite3.Connection, path: Path) -> Path:
    """Write a database to a synced file beside `path`, for the caller to rename."""
    draft = beside(path, ".draft")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as db:
            db.execute("PRAGMA journal_mode = OFF")
            source.backup(db)
            db.execute("PRAGMA journal_mode = WAL")
        sync(draft)
    except (OSError, sqlite3.Error):
        draft.unlink(missing_ok=True)
        raise
    return draft


def _unused(path: Path, word: str) -> Path:
    names = (beside(path, f".{word}-{number}") for number in itertools.count(1))
    return next(name for name in names if not (name.exists() or beside(name, "-wal").exists()))


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    """Raise UserError for a newer format, and Damaged for a number that is more likely garbled.

    A number one bit away from ours is taken for damage while the tables are still ours, so a later
    format with such a number must change a table. tests/journal/journals/ keeps each format.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    found = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
    ours = {sql.encode() for sql in _SCHEMA}
    flipped = (version ^ FORMAT).bit_count() == 1 and found == ours
    if FORMAT < version <= _MOST_FORMATS and not flipped:
        cause = f"this journal has format {version}, and this tableref reads up to {FORMAT}"
        raise UserError(path, cause, "Upgrade tableref, or give another --state folder.")
    if version != FORMAT or not ours <= found:
        raise Damaged("its format or its tables are garbled")
