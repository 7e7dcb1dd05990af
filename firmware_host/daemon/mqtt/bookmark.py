"""How far through the journal the broker has acknowledged, kept from one run to the next."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from firmware_host.daemon import store
from firmware_host.events import Record
from firmware_host.replace import replace_file


class Bookmark(Struct, frozen=True):
    seq: int
    check: int | None = None
    """That event's checksum, which tells its journal from one that has since replaced it."""

    @classmethod
    def at(cls, record: Record) -> "Bookmark":
        return cls(record["seq"], zlib.crc32(msgspec.json.encode(record)))


def load(journal: Path, last_seq: int) -> Bookmark:
    """A table that has never published starts from now. In any doubt, it repeats its journal."""
    try:
        mark = msgspec.json.decode(_path(journal).read_bytes(), type=Bookmark)
        if 0 <= mark.seq <= last_seq and not _contradicts(journal, mark):
            return mark
    except FileNotFoundError:
        return Bookmark(last_seq)
    except (*store.UNREADABLE, msgspec.DecodeError, UnicodeDecodeError):
        pass
    return Bookmark(0)


def save(journal: Path, mark: Bookmark) -> None:
    # Failing only means repeats, and the journal is already telling people about the disk.
    with suppress(OSError):
        replace_file(_path(journal), msgspec.json.encode(mark), 0o644)


def _contradicts(journal: Path, mark: Bookmark) -> bool:
    try:
        found = [Bookmark.at(record) for _, record in store.events(journal, mark.seq - 1, 1)]
    except store.Damaged:
        return False  # A lost event is no reason to repeat all the others.
    return mark.check is not None and any(each.seq == mark.seq and each != mark for each in found)


def _path(journal: Path) -> Path:
    return store.beside(journal, ".mqtt")
