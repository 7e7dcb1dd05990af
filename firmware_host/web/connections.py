"""Serves HTTP, one request a connection, and limits what a client can cost.

h11 reads and writes the protocol. This module moves its bytes, and decides how long to wait.
"""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from http import HTTPStatus

import h11
from msgspec import Struct

from firmware_host.web.messages import Refused, Request, Response

_log = logging.getLogger(__name__)

MOST_CONNECTIONS = 128
_HEAD_BYTES = 131_072
"""A browser sends the cookies of every app on the same host, whatever its port."""
_MOST_HEADERS = 128
_TARGET_BYTES = 8192
_LONG_BLANK = b" " * 256
"""h11's time to refuse a header grows with the square of its blanks: 16,000 take a second."""
_SEND_BUFFER_BYTES = 65_536
_MOST_HELD_BYTES = 8_000_000
"""While clients have this much still to take, answers that outgrow the send buffer are refused."""

_ASK_S = 30.0
"""How long a client may take over its request's head, and again over a body."""
_STALL_S = 60.0
"""How long a client may take nothing. A download that moves has no limit."""
_LINGER_S = 2.0


class Connection:
    """One client. Its methods raise OSError once it has gone, or has kept us waiting too long."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.SERVER, _HEAD_BYTES)
        self._wants_body = True
        self.held = 0
        """The size of the answer that is kept in memory for it."""

    async def receive(self, most: int) -> bytes:
        """Empty once the client has closed its side."""
        await asyncio.sleep(0)  # Bytes that are already here would not yield to the pins.
        return await self._reader.read(most)

    async def send(self, data: bytes) -> None:
        """Return once the kernel has it all, so that nothing piles up for a slow client."""
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.write(data)
        if self._writer.transport.get_write_buffer_size():
            async with asyncio.timeout(_STALL_S):
                await self._writer.drain()

    async def request(self) -> Request:
        """Raises Refused for one that is malformed or too large. A body is left unread."""
        self._writer.transport.set_write_buffer_limits(0)
        sock = self._writer.get_extra_info("socket")
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        peer, reached = sock.getpeername()[0], sock.getsockname()[0]
        try:
            async with asyncio.timeout(_ASK_S):
                head = await self._head()
        except h11.RemoteProtocolError as error:  # Its text may quote a token.
            raise Refused(HTTPStatus(error.error_status_hint), "That is not valid HTTP.") from None
        if len(head.target) > _TARGET_BYTES:
            raise Refused(HTTPStatus.REQUEST_URI_TOO_LONG, "The address is too long.")
        headers: dict[str, str] = {}
        for raw_name, raw_value in head.headers:
            name, value = raw_name.decode(), raw_value.decode("latin-1")
            headers[name] = f"{headers[name]}; {value}" if name in headers else value
        path, _, query = head.target.decode().partition("?")
        version = f"HTTP/{head.http_version.decode()}"
        return Request(head.method.decode(), path, query, version, headers, peer, reached)

    async def _head(self) -> h11.Request:
        size = 0
        for number in range(_MOST_HEADERS + 2):
            try:
                line = await self._reader.readuntil(b"\n")
            except asyncio.IncompleteReadError:
                raise ConnectionResetError from None
            except asyncio.LimitOverrunError:
                break
            if number == 0:
                self._wants_body = not line.startswith(b"HEAD ")
            if (size := size + len(line)) > _HEAD_BYTES:
                break
            if _LONG_BLANK in line.replace(b"\t", b" "):
                raise h11.RemoteProtocolError("too many blanks")
            self._http.receive_data(line)
            if isinstance(head := self._http.next_event(), h11.Request):
                return head
        message = "The request's headers are too large. Clear the cookies for this address."
        raise Refused(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, message)

    async def respond(self, response: Response) -> None:
        status, headers = response.status, list(response.headers.items())
        kind = h11.InformationalResponse if status < HTTPStatus.OK else h11.Response
        head = kind(status_code=status, reason=status.phrase, headers=headers)
        self.held = len(response.body)
        await self.send(self._http.send(head))
        for piece in response.pieces() if self._wants_body else ():
            await asyncio.sleep(0)  # A quick client would not yield to the pins.
            await self.send(self._http.send(h11.Data(piece)))
        self.held = 0

    async def finish(self) -> None:
        """Discard what the client still sends. A close with bytes unread would reset the
        connection, and the client would lose the end of its answer."""
        self._writer.write_eof()
        async with asyncio.timeout(_ASK_S):
            while True:
                async with asyncio.timeout(_LINGER_S):
                    if not await self.receive(_HEAD_BYTES):
                        return


class Upgrade(Struct, frozen=True):
    """An answer that hands the connection to another protocol."""

    take_over: Callable[[Connection], Awaitable[None]]


Handler = Callable[[Request], Awaitable[Response | Upgrade]]
"""Answers a request, or raises Refused."""


async def serve_http(sock: socket.socket, handler: Handler) -> None:
    """Serve until cancelled, and then drop every client, so that none can hold up the exit."""
    clients: dict[asyncio.Task[None], Connection] = {}

    def on_connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(clients) >= MOST_CONNECTIONS or stopped.done():
            writer.transport.abort()
            return
        connection = Connection(reader, writer)
        task = asyncio.create_task(attend(connection))
        clients[task] = connection
        task.add_done_callback(clients.pop)
        task.add_done_callback(lambda _: writer.transport.abort())

    async def attend(connection: Connection) -> None:
        with suppress(OSError):
            await answer(connection)
            await connection.finish()

    async def answer(connection: Connection) -> None:
        try:
            reply = await _reply(handler, await connection.request())
            if isinstance(reply, Upgrade):
                await reply.take_over(connection)
                return
            held = sum(each.held for each in clients.values())
            if len(reply.body) > _SEND_BUFFER_BYTES and held > _MOST_HELD_BYTES:
                raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "Too many downloads are under way.")
        except Refused as refusal:
            reply = refusal.response()
        await connection.respond(reply)

    stopped: asyncio.Future[None] = asyncio.Future()
    try:
        with closing(await asyncio.start_server(on_connect, sock=sock, limit=_HEAD_BYTES)):
            await stopped
    finally:
        for task in clients:
            task.cancel()
        await asyncio.gather(*clients, return_exceptions=True)


async def _reply(handler: Handler, request: Request) -> Response | Upgrade:
    try:
        return await handler(request)
    except Refused:
        raise
    except Exception:  # noqa: BLE001 - A bug costs one answer, and not the page.
        _log.exception("The page could not answer %r.", request.path)
        message = "The table could not answer. Its log says why."
        raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None
