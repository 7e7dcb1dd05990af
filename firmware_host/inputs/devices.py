"""What the drivers of inputs and outputs share: a thread for a slow device, and its faults.

The threads are not an executor's, since Python waits for those at exit, and a device that has
jammed must not hold up a stop.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Self

from firmware_host.inputs import FaultReport, Input

_GOODBYE_S = 5.0


class DeviceThread:
    """Runs `work` off the loop. It starts at once, so a subclass calls `__init__` last.

    Leaving it as a context manager closes it, without blocking the loop.
    """

    def __init__(self, name: str) -> None:
        self.closing = threading.Event()
        self._news: SimpleQueue[None] = SimpleQueue()  # It wakes a thread sooner than an Event.
        self._thread = threading.Thread(target=self.work, name=name, daemon=True)
        self._thread.start()

    def work(self) -> None:
        """Use the device, in a loop over `wakings` or `rounds`."""
        raise NotImplementedError

    def wakings(self) -> Iterator[None]:
        """Go round at once, and again after any `wake`, until closed."""
        while not self.closing.is_set():
            yield
            self._news.get()

    def rounds(self, pause_s: float, longest_s: float = 0) -> Iterator[None]:
        """Go round at once, and after each pause, until closed. It doubles up to `longest_s`."""
        yield
        while not self.closing.wait(pause_s):
            yield
            pause_s = max(pause_s, min(2 * pause_s, longest_s))

    def wake(self) -> None:
        if self._news.empty():
            self._news.put(None)

    def close(self, patience_s: float = _GOODBYE_S) -> None:
        """Tell the work to end, and wait this long for it."""
        self.closing.set()
        self.wake()
        self._thread.join(patience_s)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)


class Faults:
    """Passes on a device's fault when it begins, changes or ends, however often it is reported."""

    def __init__(self, submit: Callable[[Input], object], now: Callable[[], float]) -> None:
        self._submit = submit
        self._now = now
        self._messages: dict[tuple[str, str], str | None] = {}

    def report(self, kind: str, subject: str, message: str | None) -> None:
        """Raise a fault or, with no message, clear it."""
        if message != self._messages.get((kind, subject)):
            self._messages[kind, subject] = message
            self._submit(FaultReport(self._now(), kind, subject, message))
