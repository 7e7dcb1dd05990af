"""The events that the broker has yet to acknowledge: the latest in memory, the rest on disk.

A bookmark keeps the broker's place from one run to the next. It is a file beside the journal, and
not part of it, since it must outlast a journal that is deleted or replaced.
"""

import asyncio
import logging
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from firmware_host.errors import UserError
from firmware_host.events import Record
from firmware_host.journal import store
from firmware_host.replace import replace_file

_log = logging.getLogger(__name__)

_BATCH = 100
_MOST_IN_MEMORY = 2000


class Backlog:
    def __init__(
        self, journal: Path | None, sent: int, last: int, on_loss: store.OnLoss = lambda loss: None
    ) -> None:
        """Events up to number `last` may never be given to `add`, and are sought on disk."""
        self.sent = sent
        self._last = last
        self._journal = journal
        self._on_loss = on_loss
        self._recent: deque[Record] = deque(maxlen=_MOST_IN_MEMORY)

    @property
    def newest(self) -> int:
        """The number of the latest event, whether or not it has been sent."""
        newest: int = self._recent[-1]["seq"] if self._recent else max(self._last, self.sent)
        return newest

    def add(self, records: Sequence[Record]) -> None:
        self._recent.extend(each for each in records if each["seq"] > self.sent)

    async def batch(self) -> list[Record]:
        """The next events after `sent`, in order, or none if there are no more."""
        if self._journal and self._first_recent() > self.sent + 1:
            stored = await asyncio.to_thread(_read, self._journal, self.sent, self._on_loss)
            # From where memory begins it is the better source: it has what the disk refused.
            if older := [each for each in stored if each["seq"] < self._first_recent()]:
                return older
        return list(islice(self._recent, _BATCH))

    def acknowledge(self, records: Sequence[Record]) -> None:
        if lost := records[-1]["seq"] - self.sent - len(records):
            _log.warning("MQTT: %d events were not sent, as the journal does not hold them.", lost)
        self.sent = records[-1]["seq"]
        while self._recent and self._recent[0]["seq"] <= self.sent:
            self._recent.popleft()

    def _first_recent(self) -> int:
        first: int = self._recent[0]["seq"] if self._recent else self._last + 1
        return first


def _read(journal: Path, after: int, on_loss: store.OnLoss) -> list[Record]:
    try:
        return [record for _, record in store.events(journal, after, _BATCH, on_loss)]
    except (*store.UNREADABLE, UserError) as error:
        _log.warning("MQTT: %s cannot be read (%s).", journal, error)
        return []


class Bookmark(Struct, frozen=True):
    seq: int
    check: int | None = None
    """That event's checksum, which tells its journal from one that has since replaced it."""

    @classmethod
    def at(cls, record: Record) -> "Bookmark":
        return cls(record["seq"], zlib.crc32(msgspec.json.encode(record)))


def load_bookmark(journal: Path, last_seq: int) -> Bookmark:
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


def save_bookmark(journal: Path, mark: Bookmark) -> None:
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
