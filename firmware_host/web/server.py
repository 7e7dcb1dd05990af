"""The server. It checks each request's Host, Origin and token, and then routes it.

It is built on h11 and on the layer of `websockets` that does no I/O, because a whole web server
does not fit the memory target. This is the resident memory that each adds to the daemon's own
modules, after 60 requests and with one WebSocket open, on Python 3.11 and x86-64:

    aiohttp 3.14, its low-level server    13.7 MB
    Hypercorn 0.18                         5.7 MB
    Tornado 6.6                            5.2 MB
    Uvicorn 0.58, with h11                 3.0 MB
    h11 0.16 with wsproto 1.3              1.2 MB
    h11 0.16 with websockets 17            1.0 MB

The server in `websockets` adds 0.9 MB, but HTTP is out of its scope: it sends a body for HEAD,
drops a request that has a body, and cuts a slow download short.
"""

import asyncio
import socket
from functools import lru_cache, partial
from http import HTTPStatus

from firmware_host.daemon.daemon import Daemon
from firmware_host.web.access import AccessControl, Allowance
from firmware_host.web.connections import Upgrade, serve_http
from firmware_host.web.edition import edition_of
from firmware_host.web.files import every_file
from firmware_host.web.hub import Hub
from firmware_host.web.live import converse
from firmware_host.web.messages import Refused, Request, Response, as_json
from firmware_host.web.phrases import language_for
from firmware_host.web.routes import Routes
from firmware_host.web.tokens import Keyring
from firmware_host.web.view import fixed_view
from firmware_host.web.websocket import upgrade

MOST_VIEWERS = 32


async def serve_until_cancelled(
    sock: socket.socket, daemon: Daemon, keyring: Keyring, sims_hub: Hub | None
) -> None:
    """A simulator's hub is there from the start. A real table's is made here."""
    hub = sims_hub or Hub(daemon)

    def read_the_disk() -> Routes:
        games = daemon.games()
        hub.table = fixed_view(daemon.table, games)
        return Routes(hub, every_file(games.values()), edition_of(games.values()))

    routes = await asyncio.to_thread(read_the_disk)
    access = AccessControl(daemon.table.web, sock.getsockname()[1], keyring)
    await serve_http(sock, _Requests(hub, access, routes).answer)


class _Requests:
    def __init__(self, hub: Hub, access: AccessControl, routes: Routes) -> None:
        self._hub, self._access, self._routes = hub, access, routes
        self._allowance_of = lru_cache(256)(lambda peer: Allowance(50, burst=500))

    async def answer(self, request: Request) -> Response | Upgrade:
        hub, access, path, query = self._hub, self._access, request.path, request.query
        if not self._allowance_of(request.peer).take():
            raise Refused(HTTPStatus.TOO_MANY_REQUESTS, "Too many requests.")
        access.check_host(request.headers, request.reached)
        if request.method not in ("GET", "HEAD"):
            raise Refused(HTTPStatus.NOT_IMPLEMENTED, "Use GET, and send actions to /api/live.")
        if not path.startswith("/api/"):
            return await self._routes.file(path, query)
        access.check_origin(request.headers)
        token = access.token_in(request.headers)
        role = await access.role_of(token)
        if path == "/api/live":
            if len(hub.viewers) >= MOST_VIEWERS:
                raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "Too many devices are connected.")
            language, check = language_for(hub.daemon.table, query), partial(access.role_of, token)
            return upgrade(request, lambda socket: converse(socket, hub, role, language, check))
        if path == "/api/pair":
            response = as_json({"role": role})
            response.headers["Page-Edition"] = self._routes.edition
            if token.isascii() and token.isalnum():
                response.headers["Set-Cookie"] = access.cookie_for(token)
            return response
        return await self._routes.api(path, query, role)
