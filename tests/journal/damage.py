"""Ways to fill a journal, and to harm it."""

import sqlite3
from contextlib import closing, contextmanager

from firmware_host.journal.file import PAGE, open_to_write
from firmware_host.journal.writing import put_current, put_event
from tests.support import ROOT

FORMATS = ROOT / "tests" / "journal" / "journals"
WIN = ("top", "middle", "bottom", "flag", "pass") * 2
"""The presses of a whole race for two."""


def keep(journal, records):
    """Add events to a journal that has no game in progress."""
    with closing(open_to_write(journal)) as db, db:
        for each in records:
            put_event(db, 0.0, {}, each)
        put_current(db, None, None, records[-1]["seq"] if records else 0)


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
    at = path.read_bytes().rindex(b'"seal":[%d,%d,' % (seq, seq - 1))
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
