"""The events that the broker has yet to acknowledge: the latest in memory, the rest on disk."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from firmware_host.daemon import store
from firmware_host.errors import UserError
from firmware_host.events import Record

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
