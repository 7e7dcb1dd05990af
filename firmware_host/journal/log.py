"""SQLite's write-ahead log: emptying it after each commit, and noticing when it has lost some.

SQLite stops at a log's first bad frame, and says nothing. That is right for a commit that a power
cut has torn, and wrong for any other. The layout is at https://sqlite.org/fileformat2.html#walformat.
"""

import os
import sqlite3
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firmware_host.journal.file import PAGE, beside

_HEADER, _FRAME_HEADER = 32, 24
_READERS_MS = 100
"""How long to wait for readers before the log is left for later."""


class Log(NamedTuple):
    pages: dict[int, bytes]
    """The last sound version of each page that was committed, by its number."""
    broken: bool
    """Whether SQLite would pass over a whole commit."""


class _Frame(NamedTuple):
    number: int
    page: bytes
    commits: bool
    salt: bytes
    sound: bool


class Receipt(NamedTuple):
    """A note of the last commit, in a file of its own, which outlasts the journal's two.

    It may be behind just after a power cut. If the journal's end is lost too, numbers are reused.
    """

    seq: int = 0
    in_log: bool = False
    """Whether the main file still lacked it."""


def empty(db: sqlite3.Connection, path: Path, seq: int) -> bool:
    """Move the log's commits into the main file, and write the receipt. Returns whether it did."""
    emptied = False
    with suppress(sqlite3.Error):  # They are safe in the log meanwhile.
        (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
        db.execute(f"PRAGMA busy_timeout = {_READERS_MS}")
        try:
            emptied = not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            db.execute(f"PRAGMA busy_timeout = {usual}")
    # In place and not synced, which spares the card. A stale receipt only says less.
    with suppress(OSError):
        handle = os.open(beside(path, ".seq"), os.O_WRONLY | os.O_CREAT, 0o644)
        try:
            os.write(handle, _line(Receipt(seq, not emptied)))
        finally:
            os.close(handle)
    return emptied


def receipt(path: Path) -> Receipt:
    """One that is missing or garbled says nothing."""
    with suppress(OSError, ValueError):
        line = beside(path, ".seq").read_bytes()
        seq, in_log, _ = map(int, line.split())
        if line == _line(found := Receipt(seq, bool(in_log))):
            return found
    return Receipt()


def read(path: Path) -> Log:
    """Read a journal's log, going on past bad frames."""
    try:
        data = beside(path, "-wal").read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        data = b""
    frames = list(_frames(data))
    bad = not (frames and any(data[:24]) and _checksum(bytes(8), data[:24]) == data[24:32])
    salt = next((each.salt for each in frames if each.sound), None) if bad else data[16:24]
    pages: dict[int, bytes] = {}
    pending: dict[int, bytes] = {}
    passed_over = broken = False
    for frame in frames:
        ours = frame.salt == salt  # Otherwise it is left from before the log was last begun.
        if ours and frame.sound:
            broken |= passed_over
            pending[frame.number] = frame.page
            if frame.commits and (broken or not bad):
                pages |= pending
                pending = {}
        else:
            bad = True
        # The frames of a torn commit reach the disk in any order, but none follows its last.
        passed_over |= bad and ours and frame.commits
    return Log(pages, broken)


def _frames(data: bytes) -> Iterator[_Frame]:
    """Each checksum goes on from the one before as it is stored, so one bad frame hides no more."""
    seed, size = data[24:32], _FRAME_HEADER + PAGE
    for at in range(_HEADER, len(data) - size + 1, size):
        head, page = data[at : at + _FRAME_HEADER], data[at + _FRAME_HEADER : at + size]
        number, commits = struct.unpack_from(">II", head)
        sound = number > 0 and _checksum(seed, head[:8] + page) == head[16:]
        yield _Frame(number, page, commits > 0, head[8:16], sound)
        seed = head[16:]


def _checksum(seed: bytes, data: bytes) -> bytes:
    first, second = struct.unpack(">II", seed)
    for one, other in struct.iter_unpack("=II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return struct.pack(">II", first, second)


def _line(note: Receipt) -> bytes:
    text = b"%20d %d" % note
    return b"%b %10d\n" % (text, zlib.crc32(text))
