"""One browser's WebSocket: news out, and actions in."""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from firmware_host.web.access import AccessControl, Allowance, Refused
from firmware_host.web.hub import Hub, NotAllowed, Viewer
from firmware_host.web.phrases import language_for
from firmware_host.web.view import View

MESSAGE_BYTES = 4096
_MESSAGES_A_SECOND = 100
_GATHER_S = 0.025
"""The wait between a change and its push. The LEDs go first, and a burst becomes one message."""
_HEARTBEAT_S = 2.0
"""A browser cannot see pings, so silence is how it learns that its picture is stale."""


async def converse(socket: ServerConnection, hub: Hub, access: AccessControl) -> None:
    assert socket.request
    token = access.token_in(socket.request.headers)
    language = language_for(hub.daemon.table, socket.request.path.partition("?")[2])
    try:
        with hub.joined(await access.role_of(token), language) as viewer:
            jobs = [_tell(socket, hub, viewer), _listen(socket, hub, viewer)]
            jobs += [_stay_paired(access, token)] if token else []
            tasks = [asyncio.create_task(job) for job in jobs]
            try:
                await next(asyncio.as_completed(tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
    except (Refused, NotAllowed) as refusal:
        await socket.close(CloseCode.POLICY_VIOLATION, str(refusal))
    except ConnectionClosed:
        pass


async def _tell(socket: ServerConnection, hub: Hub, viewer: Viewer) -> None:
    loop = asyncio.get_running_loop()
    beat_due = loop.time() + _HEARTBEAT_S
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(beat_due):
                await viewer.behind.wait()
            await asyncio.sleep(_GATHER_S)
        if (news := hub.news(viewer)) or loop.time() >= beat_due:
            await _send(socket, news)
            beat_due = loop.time() + _HEARTBEAT_S


async def _listen(socket: ServerConnection, hub: Hub, viewer: Viewer) -> None:
    allowance = Allowance(_MESSAGES_A_SECOND, burst=2 * _MESSAGES_A_SECOND)
    async for text in socket:
        if not allowance.take():
            raise NotAllowed("Too many messages.")
        try:
            hub.hear(viewer, msgspec.json.decode(text, type=dict[str, Any]))
        except (msgspec.DecodeError, UnicodeError, RecursionError, NotAllowed) as error:
            await _send(socket, {"error": str(error)})
        await asyncio.sleep(0)  # Messages that are already queued would not yield to the pins.


async def _stay_paired(access: AccessControl, token: str) -> None:
    """Raises Refused once the tokens have been renewed."""
    while True:
        await asyncio.sleep(_HEARTBEAT_S)
        await access.role_of(token)


async def _send(socket: ServerConnection, message: View) -> None:
    await socket.send(msgspec.json.encode(message), text=True)
