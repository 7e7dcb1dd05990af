"""Standard output and error while a table runs: a reader that stalls or leaves cannot freeze it."""

import asyncio
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from firmware_host.daemon.background_writer import BackgroundWriter
from firmware_host.errors import UserError

_log = logging.getLogger(__name__)

_BEHIND_BYTES = 2**15
_POLL_S = 0.005


class Reader:
    """Whoever reads standard output, for a writer that can afford to go at their pace."""

    def __init__(self, writer: BackgroundWriter | None) -> None:
        self._waiting = writer.waiting if writer else b""

    def is_behind(self) -> bool:
        return len(self._waiting) > _BEHIND_BYTES

    async def catch_up(self, to_within: int = _BEHIND_BYTES) -> None:
        """Wait until no more than this many bytes are unread, however long that is."""
        while len(self._waiting) > to_within:  # noqa: ASYNC110 (the other end is a thread)
            await asyncio.sleep(_POLL_S)


@contextmanager
def never_blocking() -> Iterator[Reader]:
    """Within this, writing to `sys.stdout`, `sys.stderr` or the log never waits.

    Once standard output has failed, the next write to it raises. If it is a terminal, that is a
    hang-up instead. A log that cannot be written is no reason to stop a game.
    """
    out, err = _descriptor(sys.stdout), _descriptor(sys.stderr)
    on_terminal = out is not None and os.isatty(out)
    shared = out is not None and err is not None and os.path.sameopenfile(out, err)
    with ExitStack() as stack:
        log = events = None
        if err is not None:
            log = _writer(err, "the output" if shared else "standard error")
            stream = log.as_text(sys.stderr, on_error=lambda error: None)
            stack.enter_context(redirect_stderr(stream))
            for handler in logging.getLogger().handlers:
                if isinstance(handler, logging.StreamHandler) and handler.stream is sys.__stderr__:
                    stack.callback(handler.setStream, handler.setStream(stream))
            stack.callback(log.close)
        if out is not None:
            if log and shared:
                events = log  # One queue keeps the events and the log in order.
            else:
                events = _writer(out, "standard output")
                stack.callback(events.close)
            stream = events.as_text(sys.stdout, _hang_up if on_terminal else _refuse)
            stack.enter_context(redirect_stdout(stream))
        yield Reader(events)
    if events and events.error and not on_terminal:
        _refuse(events.error)


def _descriptor(stream: TextIO | None) -> int | None:
    try:
        return stream.fileno() if stream else None
    except io.UnsupportedOperation:
        return None  # It is in memory, so it never blocks.


def _writer(descriptor: int, name: str) -> BackgroundWriter:
    def on_full() -> None:
        _log.warning("Nothing is reading %s, so lines are being dropped. Play goes on.", name)

    def on_dropped(lines: int) -> None:
        cure = "`tableref history` has every event that was saved."
        _log.warning("%d lines were dropped, as %s was not read in time. %s", lines, name, cure)

    return BackgroundWriter(descriptor, on_full, on_dropped)


def _hang_up(error: OSError) -> None:
    signal.raise_signal(signal.SIGHUP)  # Some parents, such as make, do not pass it on.


def _refuse(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):
        raise error  # The reader has all that it wants, and click ends quietly.
    cause = f"it cannot be written ({error.strerror})"
    raise UserError("standard output", cause, "Check its disk, or send it somewhere else.")
