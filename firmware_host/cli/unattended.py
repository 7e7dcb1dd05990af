"""`tableref run` as the service, where nobody would see it exit with a message.

A table file that does not start gives way to the last one that did, with a fault. If nothing
starts, the table stands by and shows why. Either way, the process ends once the file is mended,
and systemd starts it afresh.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from firmware_host.daemon.daemon import Daemon
from firmware_host.errors import UserError
from firmware_host.replace import replace_file
from firmware_host.systemd import notify_fault
from firmware_host.table import Table, load_table, parse_table, read_table_text

Work = Callable[[Daemon], Coroutine[Any, Any, None]]
"""Begins once the table has started. The table stops when it ends."""

_log = logging.getLogger(__name__)

_COPY = "last-table.toml"
_FAULT = "table_file", "table"
_LOOK_S = 1.0


def run_unattended(
    path: Path, state: Path, port: int | None, play: Callable[[Table, Work], None]
) -> None:
    watch, copy = _Watch(path), state / _COPY
    text, table = "", None
    try:
        text = read_table_text(path)
        table = parse_table(text, str(path))
        return play(table, partial(_keep_copy, copy, text))
    except UserError as error:
        errors = [error]
    spare = None
    with suppress(UserError):
        spare = load_table(copy, lenient=True)  # A game may have been upgraded or removed.
    if spare and spare != table:
        notify_fault(str(errors[0]))  # Before READY, so that `tableref install` finds it.
        try:
            return play(spare, partial(_show_fault, watch, errors[0]))
        except UserError as error:
            errors += [error] if str(error) != str(errors[0]) else []

    from firmware_host.cli.standby import stand_by

    return asyncio.run(stand_by(errors, table or spare, text, state, port, watch.until_mended))


class _Watch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen = self._stamp()

    async def until_mended(self, still_broken: Callable[[UserError], None]) -> None:
        """Return once the file has changed, and loads."""
        while True:
            await asyncio.sleep(_LOOK_S)
            if (stamp := await asyncio.to_thread(self._stamp)) == self._seen:
                continue
            self._seen = stamp
            try:
                await asyncio.to_thread(load_table, self._path)
            except UserError as error:
                still_broken(error)
            else:
                _log.info("%s has changed, so the table is starting again.", self._path)
                return

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns  # A new owner or mode counts too.


async def _keep_copy(copy: Path, text: str, daemon: Daemon) -> None:
    def write() -> None:
        if not copy.exists() or copy.read_bytes() != text.encode():
            replace_file(copy, text.encode(), 0o600)  # It may hold passwords.

    try:
        await asyncio.to_thread(write)
    except OSError as error:
        _log.warning("%s: no spare table file could be kept (%s).", copy, error.strerror)
    await asyncio.Future()


async def _show_fault(watch: _Watch, error: UserError, daemon: Daemon) -> None:
    def show(error: UserError) -> None:
        message = f"{error} Until the table file is saved again, the last one that worked is used."
        daemon.report_fault(*_FAULT, message)
        notify_fault(message)

    show(error)
    await watch.until_mended(show)
    daemon.report_fault(*_FAULT, None)
