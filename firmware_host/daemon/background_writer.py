"""Writes to a file on a thread of its own, so that no reader can hold up the loop."""

import io
import os
import select
import threading
from collections.abc import Callable
from typing import Any, TextIO

MOST_WAITING_BYTES = 2**20
"""About ten thousand events: hours of play."""
_LAST_WORDS_S = 1.0


class BackgroundWriter:
    """Keeps what its reader has yet to take, up to a limit, and then drops whole writes.

    `on_full` is called as the dropping starts. It goes on until the reader has taken half of what
    waits, and then `on_dropped` is told how many lines were lost. Either may come on any thread.
    """

    def __init__(
        self, descriptor: int, on_full: Callable[[], None], on_dropped: Callable[[int], None]
    ) -> None:
        self.descriptor = descriptor
        self.error: OSError | None = None
        """Why the file takes nothing more. Later writes are ignored."""
        self.waiting = bytearray()
        """What the reader has yet to take."""
        self._on_full, self._on_dropped = on_full, on_dropped
        self._dropped = 0
        self._closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="writer", daemon=True).start()

    def write(self, data: bytes) -> None:
        """Take whole lines, from any thread. This never waits for the reader."""
        with self._changed:
            if self.error or self._closed or not data:
                return
            if not self._dropped and len(self.waiting) < MOST_WAITING_BYTES:
                self.waiting += data
                self._changed.notify_all()
                return
            first = not self._dropped
            self._dropped += data.count(b"\n") or 1
        if first:
            self._on_full()

    def as_text(self, like: TextIO, on_error: Callable[[OSError], None]) -> TextIO:
        """A text file over this. After a failure, each write to it calls `on_error`."""
        raw = _Raw(self, on_error)
        return io.TextIOWrapper(raw, like.encoding, like.errors, line_buffering=True)

    def close(self) -> None:
        """Give the reader a moment, and then give up on what waits. The descriptor stays open."""
        with self._changed:
            self._changed.wait_for(lambda: not self.waiting, _LAST_WORDS_S)
            lost = self._dropped + self.waiting.count(b"\n")
            self._closed, self._dropped = True, 0
            self._changed.notify_all()
        if lost and not self.error:
            self._on_dropped(lost)

    def _work(self) -> None:
        while lines := self._next_lines():
            sent, lost = self._send(lines), 0
            with self._changed:
                del self.waiting[: None if self.error else sent]
                if len(self.waiting) <= MOST_WAITING_BYTES // 2:
                    lost, self._dropped = self._dropped, 0
                self._changed.notify_all()
            if lost and not self.error:
                self._on_dropped(lost)

    def _next_lines(self) -> bytearray | None:
        """As many as a pipe takes in one piece, so that giving up leaves no half of a line."""
        with self._changed:
            self._changed.wait_for(lambda: self.waiting or self._closed)
            whole = self.waiting.rfind(b"\n", 0, select.PIPE_BUF) + 1
            return None if self._closed else self.waiting[: whole or None]

    def _send(self, data: bytearray) -> int:
        try:
            return os.write(self.descriptor, data)
        except BlockingIOError:  # Whoever shares the file has made it non-blocking.
            select.select([], [self.descriptor], [])
        except OSError as error:
            self.error = error
        return 0


class _Raw(io.RawIOBase):
    name = "writer"

    def __init__(self, writer: BackgroundWriter, on_error: Callable[[OSError], None]) -> None:
        self._writer, self._on_error = writer, on_error

    def write(self, data: Any) -> int:
        if data and self._writer.error:
            self._on_error(self._writer.error)
        self._writer.write(bytes(data))
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._writer.descriptor

    def isatty(self) -> bool:
        return os.isatty(self.fileno())
