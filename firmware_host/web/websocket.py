"""A WebSocket on a client's connection, by way of the layer of `websockets` that does no I/O."""

import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus

from websockets import http11
from websockets.datastructures import Headers
from websockets.frames import DATA_OPCODES, CloseCode, Frame, Opcode
from websockets.protocol import Protocol, Side, State
from websockets.server import ServerProtocol

from firmware_host.web.connections import Connection, Upgrade
from firmware_host.web.messages import Request, Response

_log = logging.getLogger(__name__)

MESSAGE_BYTES = 4096
_PING_S = 20.0
_HANDSHAKE = ("connection", "upgrade", "sec-websocket-key", "sec-websocket-version")


class WebSocket:
    """Its methods raise OSError once the client has gone."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._protocol = Protocol(Side.SERVER, max_size=MESSAGE_BYTES)
        self._pinged = time.monotonic()
        self._answered = True

    @property
    def open(self) -> bool:
        return self._protocol.state is State.OPEN

    async def send(self, text: bytes) -> None:
        """Send text in UTF-8. Now and then a ping goes with it, and so needs no timer."""
        if self.open and time.monotonic() - self._pinged >= _PING_S:
            if not self._answered:
                await self.close(CloseCode.INTERNAL_ERROR, "keepalive ping timeout")
                raise ConnectionAbortedError
            self._protocol.send_ping(b"")
            self._pinged, self._answered = time.monotonic(), False
        if self.open:
            self._protocol.send_text(text)
            await self._flush()

    async def messages(self) -> AsyncGenerator[bytes, None]:
        """Each whole message, until either side closes the socket."""
        message, is_text = b"", False
        while self.open and (data := await self._connection.receive(MESSAGE_BYTES)):
            self._protocol.receive_data(data)
            for frame in self._protocol.events_received():
                assert isinstance(frame, Frame)
                self._answered |= frame.opcode is Opcode.PONG
                if frame.opcode not in DATA_OPCODES:
                    continue
                if frame.opcode is not Opcode.CONT:
                    message, is_text = b"", frame.opcode is Opcode.TEXT
                message += frame.data
                if frame.fin:
                    if is_text and not _is_utf8(message):
                        await self.close(CloseCode.INVALID_DATA, "Text must be UTF-8.")
                        return
                    yield message
            await self._flush()

    async def close(self, code: CloseCode, reason: str = "") -> None:
        self._protocol.fail(code, reason)
        await self._flush()

    async def _flush(self) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            await self._connection.send(data)


def upgrade(request: Request, talk: Callable[[WebSocket], Awaitable[None]]) -> Response | Upgrade:
    """Accept a handshake and have `talk` use the socket, or say what is wrong with it."""
    headers = Headers()
    for name in request.headers.keys() & _HANDSHAKE:
        if request.headers[name].isprintable():
            headers[name] = request.headers[name]
    handshake = http11.Request(request.path, headers, request.method, request.version)
    verdict = ServerProtocol().accept(handshake)
    status, body = HTTPStatus(verdict.status_code), bytes(verdict.body)
    response = Response(status, dict(verdict.headers.raw_items()), body)
    if status != HTTPStatus.SWITCHING_PROTOCOLS:
        return response
    return Upgrade(partial(_run, response, talk))


async def _run(
    accepted: Response, talk: Callable[[WebSocket], Awaitable[None]], connection: Connection
) -> None:
    await connection.respond(accepted)
    socket = WebSocket(connection)
    try:
        with suppress(OSError):
            await talk(socket)
    except Exception:  # noqa: BLE001 - A bug costs one socket, and not the page.
        _log.exception("The page's WebSocket failed.")
        await socket.close(CloseCode.INTERNAL_ERROR)


def _is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeDecodeError:
        return False
    return True
