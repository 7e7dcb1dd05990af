"""What the service does when it cannot play: it stays up, and shows why.

It claims no input, and does not open the journal.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from firmware_host.daemon.serving import stop_signals
from firmware_host.errors import UserError
from firmware_host.games import Lamp, Scene
from firmware_host.games.scene import dots
from firmware_host.lights.painter import Painter
from firmware_host.outputs.leds import StripWriter
from firmware_host.systemd import notify, notify_fault, watchdog_s
from firmware_host.table import Table
from firmware_host.table.loading import salvage_web
from firmware_host.table.schema import Lights

_log = logging.getLogger(__name__)

RETRY_S = 15.0
"""A table that loads may fail for a reason that passes, such as a device that is late at boot."""
_RIVALS = ("another program", "another tableref")


async def stand_by(
    errors: list[UserError],
    table: Table | None,
    text: str,
    state: Path,
    port: int | None,
    until_mended: Callable[[Callable[[UserError], None]], Coroutine[Any, Any, None]],
) -> None:
    """Show `errors` until it is worth starting again, or until a signal to stop.

    `table` is one that loaded but did not start. Without it, only the file's `text` is known.
    """
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in stop_signals():
        loop.add_signal_handler(number, stop.set)
    if table:
        loop.call_later(RETRY_S, stop.set)

    def show(error: UserError) -> None:
        errors[0] = error
        _log.error("%s", error)
        notify_fault(str(error))

    show(errors[0])
    for error in errors[1:]:
        _log.error("%s", error)
    notify("READY=1")
    jobs = [_feed_watchdog(), until_mended(show)]
    # Only a table that passed its checks is sure to have a strip on that pin, and not a button.
    ours = not any(error.cause.startswith(_RIVALS) for error in errors)
    if table and table.lights.has_strip and ours:
        jobs.append(_pulse(table.lights))
    web = table.web if table else salvage_web(text)
    if web.enabled or port is not None:
        from firmware_host.web.standby import serve_standby_page

        language = table.spoken if table and table.language else None
        jobs.append(serve_standby_page(errors, web, port, state, language))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        for task in tasks:
            task.add_done_callback(lambda _: stop.set())
        await stop.wait()
        for task in tasks:
            task.cancel()


async def _feed_watchdog() -> None:
    while patience := watchdog_s():
        notify("WATCHDOG=1")
        await asyncio.sleep(patience / 3)
    await asyncio.Future()


async def _pulse(lights: Lights) -> None:
    """Orange dashes round the ring, which no game shows, and the status lamp."""
    loop, painter = asyncio.get_running_loop(), Painter(lights)
    scene = Scene(ring=dots((Lamp("orange", "pulse"),) * 8))
    writer = StripWriter(lights, lambda fault: None)  # The first fault is the one to show.
    try:
        while True:
            writer.show(painter.paint(scene, ["table_file"], loop.time()))
            await asyncio.sleep(min(1, painter.deadline - loop.time()))
    finally:
        await asyncio.to_thread(writer.close)
