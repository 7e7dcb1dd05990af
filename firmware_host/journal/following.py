"""Reads each event once as it is committed, through restarts, salvage and restored copies."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from firmware_host.events import Record
from firmware_host.journal import dates, past
from firmware_host.journal.copying import last_number
from firmware_host.journal.file import UNREADABLE, beside, size
from firmware_host.journal.rows import Damaged

_Event = tuple[float, Record]


def follow(
    path: Path, after: int, wait: Callable[[], None], on_loss: past.OnLoss
) -> Iterator[_Event]:
    """As `store.events`, and then each new event, for ever. `wait` sleeps between looks."""
    reader = _Reader(path, after)
    seen, settled = None, False
    while True:
        if (stamp := _stamp(path)) != seen:
            seen, settled = stamp, False
            with suppress(*UNREADABLE):  # Files that are being changed can look damaged.
                yield from reader.read(None)
        elif not settled:
            settled = True
            yield from reader.read(on_loss)
        wait()


class _Reader:
    def __init__(self, path: Path, after: int) -> None:
        self._path, self._after = path, after
        self._last: _Event = time.time(), {}

    def read(self, on_loss: past.OnLoss | None) -> Iterator[_Event]:
        if size(self._path) is None:
            return
        if self._has_gone_back():
            end = last_number(self._path)  # First, since more events may come meanwhile.
            newer = dates.span(self._path, math.nextafter(self._last[0], math.inf), math.inf)
            self._after = newer.start - 1 if newer else end
        for event in past.events(self._path, self._after, on_loss=on_loss):
            self._after, self._last = event[1]["seq"], event
            yield event

    def _has_gone_back(self) -> bool:
        """Whether the file was swapped by hand for one that gives our numbers to other events."""
        with suppress(Damaged):  # A salvaged journal keeps its numbers.
            found = next(past.events(self._path, self._after - 1, 1), None)
            if found and found[1]["seq"] == self._after == self._last[1].get("seq"):
                return found != self._last
            return not found and last_number(self._path) < self._after
        return False


def _stamp(path: Path) -> list[tuple[int, int, int]]:
    """Changes with every commit."""
    stamp = []
    for ending in ("", "-wal", ".seq"):
        with suppress(FileNotFoundError):
            status = beside(path, ending).stat()
            stamp.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return stamp
