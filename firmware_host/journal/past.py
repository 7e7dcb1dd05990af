"""Reads the events and games of the past, even while the table runs, and even past damage."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from firmware_host.events import Record
from firmware_host.journal.file import open_to_read
from firmware_host.journal.reading import check_log, rows_after, rows_up_to
from firmware_host.journal.rows import (
    CAUSED_EVENTS,
    EVENTS,
    GAMES,
    LAST_SEQ,
    Damaged,
    PastGame,
    Row,
    Table,
)
from firmware_host.journal.salvage import salvage

T = TypeVar("T")

OnLoss = Callable[[str], None]
"""Told what a damaged journal has lost, before the rest is read. Without one, Damaged is raised."""

_BATCH = 1000


def events(
    path: Path, after: int = 0, limit: int = LAST_SEQ, on_loss: OnLoss | None = None
) -> Iterator[tuple[float, Record]]:
    """Events in order, each with the wall clock's time of its commit."""

    def batch(db: sqlite3.Connection, seq: int, most: int) -> list[Row[tuple[float, Record]]]:
        return rows_after(db, EVENTS, seq, most)

    return _walk(path, batch, after, limit, on_loss)


def events_backwards(
    path: Path, before: int, on_loss: OnLoss | None = None
) -> Iterator[tuple[float, Record, str]]:
    """Events, the latest first. The first event of each move comes with the name of its class."""
    return _walk(path, partial(_rows_before, CAUSED_EVENTS), before, LAST_SEQ, on_loss)


def games(
    path: Path, before: int | None = None, limit: int = LAST_SEQ, on_loss: OnLoss | None = None
) -> Iterator[PastGame]:
    """Games, the latest first."""
    before = LAST_SEQ if before is None else before
    return _walk(path, partial(_rows_before, GAMES), before, limit, on_loss)


def _rows_before(table: Table[T], db: sqlite3.Connection, seq: int, most: int) -> list[Row[T]]:
    # The row to start from is read too, since its seal names the one before it.
    rows = rows_up_to(db, table, seq, most + 1)
    return [row for row in reversed(rows) if row.seq < seq][:most]


def _walk(
    path: Path,
    batch: Callable[[sqlite3.Connection, int, int], list[Row[T]]],
    seq: int,
    limit: int,
    on_loss: OnLoss | None,
) -> Iterator[T]:
    """The file is closed between batches, so that a slow reader never holds the table up."""
    opened: Callable[[], AbstractContextManager[sqlite3.Connection | None]]
    opened, checked = partial(open_to_read, path), False
    with ExitStack() as stack:
        while limit > 0:
            try:
                if not checked:
                    checked = True
                    check_log(path)
                with opened() as db:
                    rows = batch(db, seq, min(limit, _BATCH)) if db else []
            except Damaged:
                if not on_loss:
                    raise
                copy, loss = salvage(path)
                opened = partial(nullcontext, stack.enter_context(closing(copy)))
                on_loss(loss)
                on_loss = None
                continue
            yield from (row.value for row in rows)
            if len(rows) < min(limit, _BATCH):
                return
            seq, limit = rows[-1].seq, limit - len(rows)
