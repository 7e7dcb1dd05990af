"""Ways to fill a journal, and to harm it."""

import sqlite3
from contextlib import closing, contextmanager

from msgspec.structs import replace

from firmware_host.journal import file, rows
from firmware_host.journal.rows import EVENTS, GAMES, StoredEvent
from tests.support import ROOT

FORMATS = ROOT / "tests" / "journal" / "journals"
PAGE = 4096
WIN = ("top", "middle", "bottom", "flag", "pass") * 2
"""The presses of a whole race for two."""


def mirror_of(path):
    return file.beside(path, file.MIRROR)


@contextmanager
def rewriting(path):
    """A transaction in the main file, which is sound afterwards, and has no mirror."""
    with closing(file.open_to_write(path)) as db, db:
        yield db
        seq = EVENTS.before(db, rows.LAST_SEQ)
        rows.put_head(db, replace(rows.read_head(db), seq=seq))
    mirror_of(path).unlink(missing_ok=True)


def keep(journal, records):
    """Add events to a journal that has no game in progress."""
    with rewriting(journal) as db:
        for each in records:
            EVENTS.put(db, each["seq"], StoredEvent({}, each))


def repeat_games(path, times):
    """As if the journal's games had all been played so many times over."""
    with rewriting(path) as db:
        events, games = (table.after(db, 0, rows.LAST_SEQ) for table in (EVENTS, GAMES))
        last = events[-1].seq
        for shift in range(last, last * times, last):
            for seq, _, wall, event in events:
                record = event.record | {"seq": seq + shift}
                EVENTS.put(db, seq + shift, replace(event, record=record), wall)
            for seq, _, _, game in games:
                GAMES.put(db, seq + shift, replace(game, seq=seq + shift))


def edit(path, sql, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(sql, values)


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def swap(path, old, new):
    """Change bytes behind SQLite's back."""
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def zero_the_page_of(path, seq):
    at = path.read_bytes().rindex(b'"turn_started","seq":%d' % seq + b",")
    overwrite(path, at - at % PAGE, bytes(PAGE))


@contextmanager
def unreadable(path):
    """Opening the file fails with an error of the system's, even for root."""
    away = path.rename(path.with_name("away"))
    path.symlink_to(path)
    try:
        yield
    finally:
        away.replace(path)
