"""One browser's WebSocket: news out, and actions in."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

import msgspec
from websockets.frames import CloseCode

from firmware_host.web.access import Allowance
from firmware_host.web.hub import Hub, NotAllowed, Viewer
from firmware_host.web.messages import Refused
from firmware_host.web.tokens import Role
from firmware_host.web.websocket import WebSocket

_MESSAGES_A_SECOND = 100
_GATHER_S = 0.025
"""The wait between a change and its push. The LEDs go first, and a burst becomes one message."""
_HEARTBEAT_S = 2.0
"""A browser cannot see pings, so silence is how it learns that its picture is stale.

It is the socket's only timer, so an idle page wakes the table no more often than this.
"""

Check = Callable[[], Awaitable[object]]
"""Raises Refused once the device's token has been renewed."""


async def converse(socket: WebSocket, hub: Hub, role: Role, language: str, check: Check) -> None:
    try:
        with hub.joined(role, language) as viewer:
            jobs = [_tell(socket, hub, viewer, check), _listen(socket, hub, viewer, check)]
            tasks = [asyncio.create_task(job) for job in jobs]
            try:
                await next(asyncio.as_completed(tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
    except (Refused, NotAllowed) as refusal:
        await socket.close(CloseCode.POLICY_VIOLATION, str(refusal))


async def _tell(socket: WebSocket, hub: Hub, viewer: Viewer, check: Check) -> None:
    loop = asyncio.get_running_loop()
    beat_due = loop.time() + _HEARTBEAT_S
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(beat_due):
                await viewer.behind.wait()
            await asyncio.sleep(_GATHER_S)
        await check()
        if (news := hub.news(viewer)) or loop.time() >= beat_due:
            await socket.send(msgspec.json.encode(news))
            beat_due = loop.time() + _HEARTBEAT_S


async def _listen(socket: WebSocket, hub: Hub, viewer: Viewer, check: Check) -> None:
    allowance = Allowance(_MESSAGES_A_SECOND, burst=2 * _MESSAGES_A_SECOND)
    async with aclosing(socket.messages()) as messages:
        async for text in messages:
            if not allowance.take():
                raise NotAllowed("Too many messages.")
            await check()
            try:
                hub.hear(viewer, msgspec.json.decode(text, type=dict[str, Any]))
            except (msgspec.DecodeError, UnicodeError, RecursionError, NotAllowed) as error:
                await socket.send(msgspec.json.encode({"error": str(error)}))
            await asyncio.sleep(0)  # Messages that are already queued would not yield to the pins.
