"""Joins the daemon to a real Pi's pins, and to systemd."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.interfaces import Output
from firmware_host.daemon.notify import notify, watchdog_s
from firmware_host.devices.backends import claiming, input_thread_alive
from firmware_host.devices.gpio import GpioInputs
from firmware_host.events import Announcement, PoweringOff

_log = logging.getLogger(__name__)

REREAD_S = 2.0
"""Soon enough that a lost release cannot count as a 3 s hold, and rare enough to cost nothing."""
_CONFIRM_S = 0.1


@asynccontextmanager
async def read_pins(daemon: Daemon, inputs: GpioInputs) -> AsyncIterator[None]:
    """Feed the daemon its pins' edges, and the watchdog while both this loop and the pins work."""
    loop = asyncio.get_running_loop()
    patience = watchdog_s()
    period = min(REREAD_S, patience / 3) if patience else REREAD_S

    timer: asyncio.TimerHandle

    def look() -> None:
        nonlocal timer
        if not input_thread_alive():
            cure = "The service will restart in a moment." if patience else "Start tableref again."
            message = f"The thread that reads the pins has died. {cure}"
            daemon.report_fault("inputs", "pins", message)
            return
        if patience:
            notify("WATCHDOG=1")
        timer = loop.call_later(_CONFIRM_S if inputs.reread(loop.time()) else period, look)

    with claiming(daemon.table):
        inputs.watch(daemon.edge)
    daemon.attach(_PowerSwitch())
    notify("READY=1")
    timer = loop.call_later(0, look)
    try:
        await asyncio.sleep(0)  # Light the table before any slower service loads.
        yield
    finally:
        timer.cancel()


class _PowerSwitch(Output):
    def on_saved(self, news: Sequence[Announcement]) -> None:
        if any(isinstance(each.event, PoweringOff) for each in news):
            _ask_for_power_off()


def _ask_for_power_off() -> None:
    request = os.environ.get("TABLEREF_POWER_OFF_FILE")
    if not request:
        _log.warning("Only the service can power the Pi off. Use `sudo poweroff`.")
        return
    try:
        Path(request).touch()
    except OSError as error:
        _log.warning("%s: cannot ask to power off (%s).", request, error.strerror)
