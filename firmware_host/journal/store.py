"""The journal's file: one SQLite database, whose `user_version` is its format.

docs/journal.md says what it promises. Its tables are not a public interface.
"""

from firmware_host.journal.file import FORMAT, UNREADABLE, beside
from firmware_host.journal.past import OnLoss, events, games
from firmware_host.journal.reading import LastRun, load
from firmware_host.journal.rows import Damaged, PastGame

__all__ = [
    "FORMAT",
    "UNREADABLE",
    "Damaged",
    "LastRun",
    "OnLoss",
    "PastGame",
    "beside",
    "events",
    "games",
    "load",
]
