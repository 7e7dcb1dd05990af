"""The journal's tables, and the checks that show whether a row is garbled or has gone.

SQLite has no checksums, and passes over some lost rows without a word. So every row has a checksum
and names the row before it, and the head names the first and last row of every table. All tables
have the same columns, and none of this is a public interface.
"""

import struct
import zlib
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from firmware_host.events import Record
from firmware_host.games import Setup
from firmware_host.referee.checkpoint import MOST_STEPS, SavedGame, Step, is_damaged, steps_until
from firmware_host.sensing.lake.slide.learnt import Learnt
from firmware_host.table.schema import Volume

T = TypeVar("T")

LAST_SEQ = 2**62
_COLUMNS = "seq INTEGER PRIMARY KEY, previous INTEGER, wall REAL, checksum INTEGER, body TEXT"


class Damaged(Exception):
    """The file's content is at fault, and not the disk."""


class Head(Struct, frozen=True):
    """What the journal should hold."""

    commits: int = 0
    seq: int = 0
    """The last number that was given to an event, even if that event has since been lost."""
    spans: dict[str, tuple[int, int]] = {}
    """The first and last row of each table that has any."""
    in_log: bool = False
    """Said by the mirror while the main file, without its write-ahead log, lacks this commit."""


class StoredEvent(Struct, array_like=True):
    move: dict[str, Any]
    """For the first event of a move, that move under the name of its class. Otherwise empty."""
    record: Record


class PastGame(Struct, frozen=True):
    seq: int
    """Its `game_started` event's number."""
    wall: float
    """When it started, by a clock that may have been wrong. Nothing is ordered by it."""
    setup: Setup
    places: tuple[int, ...] | None


class VolumeChoice(Struct, frozen=True):
    """The volume that people chose."""

    volume: Volume
    instead_of: Volume
    """The table file's at the time. A change to the file is the later word."""


class LastRun(Struct, frozen=True):
    """What the last run left in the journal, for this one to carry on from."""

    seq: int = 0
    saved: SavedGame | None = None
    steps: tuple[Step, ...] = ()
    learnt: Learnt | None = None
    volume: VolumeChoice | None = None
    pieces: object = None
    """The simulator's virtual pieces, as plain JSON that the journal does not look into."""


class Row(NamedTuple, Generic[T]):
    seq: int
    previous: int
    """The number of the row before it, or 0 if it was the first."""
    wall: float
    value: T


class Table(Generic[T]):
    """Reads and writes values of one type, as JSON. Reading raises Damaged."""

    def __init__(self, name: str, kind: type[T]) -> None:
        self.name = name
        self.schema = f"CREATE TABLE {name} ({_COLUMNS})"
        self.parse = msgspec.json.Decoder(kind).decode

    def put(self, db: Connection, seq: int, value: T, wall: float = 0.0) -> None:
        previous, body = self.before(db, seq), msgspec.json.encode(value)
        columns = seq, previous, wall, self._checksum(seq, previous, wall, body), body.decode()
        db.execute(f"REPLACE INTO {self.name} VALUES (?,?,?,?,?)", columns)

    def put_alone(self, db: Connection, seq: int, value: T | None) -> None:
        """Make this the table's only row. To spare the card, the same value is left as it is."""
        stored = db.execute(f"SELECT body FROM {self.name}").fetchall()
        if stored != [(msgspec.json.encode(value),)]:
            db.execute(f"DELETE FROM {self.name} WHERE seq")  # A bare DELETE writes even if empty.
            if value is not None:
                self.put(db, seq, value)

    def before(self, db: Connection, seq: int) -> int:
        """The number of the last row below this one, or 0."""
        query = f"SELECT coalesce(max(seq), 0) FROM {self.name} WHERE seq < ?"
        found: int = db.execute(query, (seq,)).fetchone()[0]
        return found

    def after(self, db: Connection, seq: int, limit: int) -> list[Row[T]]:
        """The first rows beyond a number, in order."""
        query = f"SELECT * FROM {self.name} WHERE seq > ? ORDER BY seq LIMIT ?"
        rows = list(map(self.decode, db.execute(query, (seq, limit))))
        self._check_run(db, rows, seq + 1, rows[-1].seq if len(rows) == limit else LAST_SEQ)
        return rows

    def latest(self, db: Connection, limit: int, up_to: int = LAST_SEQ) -> list[Row[T]]:
        """The last rows up to a number, in order."""
        query = f"SELECT * FROM {self.name} WHERE seq <= ? ORDER BY seq DESC LIMIT ?"
        rows = list(map(self.decode, db.execute(query, (up_to, limit))))[::-1]
        self._check_run(db, rows, rows[0].seq if len(rows) == limit else 1, up_to)
        return rows

    def last(self, db: Connection) -> T | None:
        """The last row's value. Only `checked_head` shows whether a later row has gone."""
        columns = db.execute(f"SELECT * FROM {self.name} ORDER BY seq DESC LIMIT 1").fetchone()
        return self.decode(columns).value if columns else None

    def decode(self, columns: tuple[Any, ...]) -> Row[T]:
        try:
            seq, previous, wall, checksum, body = columns
            if checksum == self._checksum(seq, previous, wall, body):
                return Row(seq, previous, wall, self.parse(body))
        except (TypeError, ValueError, struct.error, msgspec.DecodeError):
            pass
        raise Damaged(f"a row of {self.name} is garbled")

    def _checksum(self, seq: int, previous: int, wall: float, body: bytes) -> int:
        return zlib.crc32(struct.pack(">qqd", seq, previous, wall) + self.name.encode() + body)

    def _check_run(self, db: Connection, rows: Sequence[Row[T]], low: int, high: int) -> None:
        """Check that these are all the table's rows from `low` to `high`."""
        first, last = read_head(db).spans.get(self.name, (0, 0))
        found = [row.seq for row in rows]
        named = {first, last, *(row.previous for row in rows)}
        missing = any(max(1, low, first) <= seq <= high for seq in named.difference(found))
        if missing or found != sorted({seq for seq in found if low <= seq <= high}):
            raise Damaged(f"some {self.name} are missing or out of order")


HEAD = Table("head", Head)
EVENTS = Table("events", StoredEvent)
GAMES = Table("games", PastGame)
STEPS = Table("steps", Step)
# Each of these has one row at most, which has the number of the commit that wrote it.
SAVED = Table("saved", SavedGame)
LEARNT = Table("learnt", Learnt)
VOLUME = Table("volume", VolumeChoice)
PIECES = Table("pieces", object)
TABLES: tuple[Table[Any], ...] = EVENTS, GAMES, STEPS, SAVED, LEARNT, VOLUME, PIECES


def read_head(db: Connection) -> Head:
    return HEAD.decode(db.execute("SELECT * FROM head").fetchone()).value


def checked_head(db: Connection) -> Head:
    """The head, if each table begins and ends where it says. Raises Damaged."""
    if (head := read_head(db)).spans != _spans(db):
        raise Damaged("the first or last rows of a table have gone")
    return head


def put_head(db: Connection, head: Head) -> None:
    """End a commit, by noting what each table now holds."""
    HEAD.put(db, 1, replace(head, spans=_spans(db)))


def read_last_run(db: Connection) -> LastRun:
    seq, saved = checked_head(db).seq, SAVED.last(db)
    steps = tuple(row.value for row in STEPS.latest(db, MOST_STEPS))
    if saved and (is_damaged(saved) or steps_until(saved, steps, is_damaged) != steps):
        raise Damaged("the game in progress is impossible")
    others = LEARNT.last(db), VOLUME.last(db), PIECES.last(db)
    return LastRun(seq, saved, steps if saved else (), *others)


def _spans(db: Connection) -> dict[str, tuple[int, int]]:
    query = "SELECT (SELECT min(seq) FROM {0}), (SELECT max(seq) FROM {0})"
    spans = {table.name: db.execute(query.format(table.name)).fetchone() for table in TABLES}
    return {name: span for name, span in spans.items() if span[1]}
