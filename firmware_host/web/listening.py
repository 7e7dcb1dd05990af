"""Holds the page's port. The server behind it is loaded only when somebody first connects."""

import asyncio
import importlib
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from firmware_host.daemon.daemon import Daemon
from firmware_host.errors import UserError
from firmware_host.table.services import Web
from firmware_host.web.addresses import addresses
from firmware_host.web.tokens import Keyring

if TYPE_CHECKING:
    from firmware_host.sim.world import World

_RETRY_S = 10.0
_FAULT = "page", "server"
_CURE = "Give another --port, or change the host or port in the table file's [web] section."


@asynccontextmanager
async def serve_page(
    daemon: Daemon,
    *,
    port: int | None,
    announce: Callable[[str], None],
    world: "World | None" = None,
) -> AsyncIterator[None]:
    """`port` None is the table file's, and 0 is any free one. `announce` is told the address."""
    web = daemon.table.web
    with ExitStack() as stack:
        hub = listener = None
        if world:
            from firmware_host.web.hub import Hub
            from firmware_host.web.virtual import VirtualTable

            listener = stack.enter_context(_listen_for_sim(web, port))
            hub = Hub(daemon)
            hub.virtual = VirtualTable(world, hub.changed)
            stack.callback(hub.virtual.close)

        async def run() -> None:
            sock = listener or stack.enter_context(await _listen_patiently(daemon, port))
            keyring = Keyring(daemon.journal.path.parent if daemon.journal else None)
            announce(await _way_in(daemon, sock.getsockname()[1], keyring))
            await _first_visitor(sock)
            await asyncio.to_thread(importlib.import_module, "firmware_host.web.server")
            from firmware_host.web.server import serve_until_cancelled

            await serve_until_cancelled(sock, daemon, keyring, hub)

        task = asyncio.create_task(run())
        task.add_done_callback(lambda done: _report(daemon, done))
        await asyncio.sleep(0)
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")


def _listen_for_sim(web: Web, port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return listen(web.host, web.port)
    try:
        return listen(web.host, port or 0)
    except OSError as error:
        place = f"{web.host} port {port or web.port}"
        raise UserError(place, f"the page cannot listen here ({_why(error)})", _CURE) from None


async def _listen_patiently(daemon: Daemon, port: int | None) -> socket.socket:
    """A real table plays on without its page. At boot, its address may only be late."""
    host, port = daemon.table.web.host, daemon.table.web.port if port is None else port
    while True:
        try:
            sock = listen(host, port)
        except OSError as error:
            cause = f"The page cannot listen on {host} port {port} ({_why(error)})."
            daemon.report_fault(*_FAULT, f"{cause} {_CURE}")
            await asyncio.sleep(_RETRY_S)
        else:
            if daemon.snapshot().has_fault(*_FAULT):
                daemon.report_fault(*_FAULT, None)
            return sock


def _why(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno and error.errno > 0 else str(error)


async def _way_in(daemon: Daemon, port: int, keyring: Keyring) -> str:
    web = daemon.table.web
    address = addresses(web, port)[0]
    if not web.needs_pairing or await asyncio.to_thread(keyring.prepare):
        return address
    # `tableref pair` cannot show a token that is only in memory. A terminal may, but not a log.
    if sys.stderr.isatty():
        return keyring.in_memory.link(address, "play")
    cure = "Give --state a folder that can be written to, and restart the table."
    daemon.report_fault(
        "page", "tokens", f"No device can pair, as the tokens cannot be saved. {cure}"
    )
    return address


async def _first_visitor(sock: socket.socket) -> None:
    loop, knocked = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sock, knocked.set)
    try:
        await knocked.wait()
    finally:
        loop.remove_reader(sock)


def _report(daemon: Daemon, task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        daemon.report_fault(*_FAULT, f"The page has stopped: {error!r}. Restart the table.")
