"""Reads a journal through SQLite, and raises Damaged at any sign that it is not whole."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from firmware_host.journal import current, log
from firmware_host.journal.current import Index, Spans
from firmware_host.journal.file import open_to_read, size
from firmware_host.journal.rows import EVENTS, GAMES, LAST_SEQ, STEPS, TABLES, Damaged, Row, Table
from firmware_host.referee.checkpoint import MOST_STEPS, SavedGame, Step, is_damaged, steps_until
from firmware_host.sensing.lake.slide.learnt import Learnt

T = TypeVar("T")

_CHECKED_BYTES, _CHECKED_EVENTS, _CHECKED_GAMES = 2**20, 500, 20
"""Start-up checks a small journal whole, and only the end of a large one, which would slow it."""


class LastRun(Struct, frozen=True):
    """What the last run left in the journal, for this one to carry on from."""

    seq: int = 0
    saved: SavedGame | None = None
    steps: tuple[Step, ...] = ()
    learnt: Learnt | None = None


def load(path: Path) -> LastRun:
    """Read the game in progress, and check the latest of the past."""
    check_log(path)
    with open_to_read(path) as db:
        if not db:
            return LastRun()
        small = (size(path) or 0) <= _CHECKED_BYTES
        if small and db.execute("PRAGMA quick_check(1)").fetchone() != (b"ok",):
            raise Damaged("its pages are garbled")
        rows_up_to(db, EVENTS, LAST_SEQ, LAST_SEQ if small else _CHECKED_EVENTS)
        rows_up_to(db, GAMES, LAST_SEQ, LAST_SEQ if small else _CHECKED_GAMES)
        last_run = read_last_run(db)
    with path.open("rb") as file:
        if file.read(19)[18:] not in (b"\1", b"\2"):  # SQLite would only call it read-only.
            raise Damaged("its header is garbled")
    return last_run


def read_last_run(db: sqlite3.Connection) -> LastRun:
    seq = read_index(db).seq
    if not (row := db.execute("SELECT saved FROM current").fetchone()):
        return LastRun()
    now = current.decode(row[0])
    if now.garbled or (now.saved and is_damaged(now.saved)):
        raise Damaged("the game in progress is garbled")
    steps = [each.value for each in rows_up_to(db, STEPS, LAST_SEQ, MOST_STEPS)]
    usable = steps_until(now.saved, steps, is_damaged) if now.saved else ()
    if now.saved and len(usable) < len(steps):
        raise Damaged("an undo step is garbled")
    return LastRun(seq, now.saved, usable, now.learnt)


def check_log(path: Path) -> None:
    """Raise Damaged if commits that were in the write-ahead log can no longer be reached."""
    receipt = log.receipt(path)
    if log.read(path).broken:
        raise Damaged("its log is broken")
    if receipt.in_log:
        with open_to_read(path) as db:
            if db and read_index(db).seq < receipt.seq:
                raise Damaged("its log has lost commits")


def read_index(db: sqlite3.Connection) -> Index:
    """What the journal should hold. One from an earlier release is taken at its word."""
    row = db.execute("SELECT saved FROM current").fetchone()
    found = read_spans(db)
    if not isinstance(row[0], bytes) if row else any(last for _, last in found.values()):
        raise Damaged("the game in progress has gone")
    index = current.decode_index(row[0]) if row else None
    for name, (first, last) in index.spans.items() if index else ():
        if last and not found[name][0] <= first <= last <= found[name][1]:
            raise Damaged(f"the first or last {name} have gone")
    return Index(max(found["events"][1], index.seq if index else 0), found)


def read_spans(db: sqlite3.Connection) -> Spans:
    query = (
        "SELECT coalesce((SELECT min(seq) FROM {0}), 0), coalesce((SELECT max(seq) FROM {0}), 0)"
    )
    return {table.name: db.execute(query.format(table.name)).fetchone() for table in TABLES}


def rows_after(db: sqlite3.Connection, table: Table[T], after: int, limit: int) -> list[Row[T]]:
    """The first rows beyond a number, in order."""
    query = f"SELECT * FROM {table.name} WHERE seq > ? ORDER BY seq LIMIT ?"
    rows = [table.decode(each) for each in db.execute(query, (after, limit))]
    _check_run(db, table, rows, after + 1, rows[-1].seq if len(rows) == limit else LAST_SEQ)
    return rows


def rows_up_to(db: sqlite3.Connection, table: Table[T], last: int, limit: int) -> list[Row[T]]:
    """The last rows up to a number, in order."""
    query = f"SELECT * FROM {table.name} WHERE seq <= ? ORDER BY seq DESC LIMIT ?"
    rows = [table.decode(each) for each in db.execute(query, (last, limit))][::-1]
    _check_run(db, table, rows, rows[0].seq if len(rows) == limit else 1, last)
    return rows


def _check_run(
    db: sqlite3.Connection, table: Table[Any], rows: Sequence[Row[Any]], low: int, high: int
) -> None:
    """Check that these are all the table's rows from `low` to `high`."""
    first, last = read_index(db).spans[table.name]
    found = [row.seq for row in rows]
    named = {first, last, *(row.previous or 0 for row in rows)}
    missing = any(max(1, low, first) <= seq <= high for seq in named.difference(found))
    if missing or found != sorted({seq for seq in found if low <= seq <= high}):
        raise Damaged(f"some {table.name} are missing or out of order")
