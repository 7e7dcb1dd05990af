"""The server. It checks each request's Host, Origin and token, and then routes it."""

import asyncio
import logging
import socket
from functools import lru_cache, partial
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

from firmware_host.web.access import AccessControl, Allowance, Refused
from firmware_host.web.files import every_file
from firmware_host.web.hub import Hub
from firmware_host.web.live import MESSAGE_BYTES, converse
from firmware_host.web.routes import Routes, as_json
from firmware_host.web.tokens import Keyring
from firmware_host.web.view import fixed_view

MOST_VIEWERS = 32
_MOST_CONNECTIONS = 128

# The library's debug lines quote headers, and so tokens. Its errors about rude clients are noise.
_log = logging.getLogger(__name__)
_log.setLevel(logging.ERROR)
_log.addFilter(lambda record: record.msg != "opening handshake failed")


async def serve_until_cancelled(sock: socket.socket, hub: Hub, keyring: Keyring) -> None:
    daemon = hub.daemon
    games = await asyncio.to_thread(daemon.games)
    hub.table = await asyncio.to_thread(fixed_view, daemon.table, games)
    files = await asyncio.to_thread(every_file, games.values())
    access = AccessControl(daemon.table.web, sock.getsockname()[1], keyring)
    requests = _Requests(hub, access, Routes(hub, files))
    transports: set[asyncio.Transport] = set()

    class Counted(ServerConnection):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            transports.add(self.transport)
            if len(transports) > _MOST_CONNECTIONS:
                self.transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            transports.discard(self.transport)
            super().connection_lost(exc)

    async with serve(
        partial(converse, hub=hub, access=access),
        sock=sock,
        process_request=requests.answer,
        create_connection=Counted,
        compression=None,
        max_size=MESSAGE_BYTES,
        open_timeout=30,
        close_timeout=1,
        server_header=None,
        logger=_log,
    ):
        try:
            await asyncio.Future()
        finally:
            for transport in list(transports):  # No browser may hold up the table's exit.
                transport.abort()


class _Requests:
    def __init__(self, hub: Hub, access: AccessControl, routes: Routes) -> None:
        self._hub, self._access, self._routes = hub, access, routes
        self._allowance_of = lru_cache(256)(lambda peer: Allowance(50, burst=500))

    async def answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets the request become a WebSocket."""
        try:
            return await self._answer(connection, request)
        except Refused as refusal:
            response = as_json({"error": str(refusal)}, refusal.status)
            if refusal.status == HTTPStatus.UNAUTHORIZED:
                response.headers["WWW-Authenticate"] = "Bearer"
            return response

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        access, headers = self._access, request.headers
        path, _, query = request.path.partition("?")
        if not self._allowance_of(connection.remote_address[0]).take():
            raise Refused(HTTPStatus.TOO_MANY_REQUESTS, "Too many requests.")
        access.check_host(headers, connection.local_address[0])
        if request.method != "GET":
            raise Refused(HTTPStatus.NOT_IMPLEMENTED, "Use GET, and send actions to /api/live.")
        if not path.startswith("/api/"):
            return await self._routes.file(path, query)
        access.check_origin(headers)
        token = access.token_in(headers)
        role = await access.role_of(token)
        if path == "/api/live":
            if len(self._hub.viewers) >= MOST_VIEWERS:
                raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "Too many devices are connected.")
            return None
        if path == "/api/pair":
            response = as_json({"role": role})
            if token.isascii() and token.isalnum():
                response.headers["Set-Cookie"] = access.cookie_for(token)
            return response
        return await self._routes.api(path, query, role)
