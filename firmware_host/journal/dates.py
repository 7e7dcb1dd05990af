"""Finds events by their wall time, without decoding them. The clock may have jumped either way.

This only narrows a search. It checks no row, so read what it points to with `store.events`.
"""

from pathlib import Path

from firmware_host.journal.file import open_to_read
from firmware_host.journal.rows import LAST_SEQ, Damaged

_BATCH = 20_000
"""Rows to search before the file is closed again, so that the table is never held up."""


def span(path: Path, start: float, end: float) -> range:
    """The numbers from the first to the last event with `start <= wall < end`.

    If the journal is too damaged to say, it is every number.
    """
    query = (
        "SELECT max(seq), min(seq) FILTER (WHERE wanted), max(seq) FILTER (WHERE wanted) FROM"
        " (SELECT seq, wall >= ? AND wall < ? AS wanted FROM events"
        " WHERE seq > ? ORDER BY seq LIMIT ?)"
    )
    found: list[int] = []
    seen, reached = -1, 0
    try:
        while reached > seen:
            seen = reached
            with open_to_read(path) as db:
                row = db.execute(query, (start, end, seen, _BATCH)).fetchone() if db else (0,)
            reached = row[0] or 0
            found += filter(None, row[1:])
    except Damaged:
        return range(1, LAST_SEQ)
    return range(min(found), max(found) + 1) if found else range(0)
