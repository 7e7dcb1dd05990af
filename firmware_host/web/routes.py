"""Answers to plain HTTP requests. They only read: every change goes through the WebSocket."""

import asyncio
import io
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl

import msgspec
from websockets.datastructures import Headers
from websockets.http11 import Response

from firmware_host.daemon import store
from firmware_host.errors import UserError
from firmware_host.events import to_json
from firmware_host.web.access import Refused
from firmware_host.web.files import TYPES
from firmware_host.web.hub import Hub
from firmware_host.web.past import ANSWERS, Answer, Query
from firmware_host.web.phrases import language_for, phrases_view
from firmware_host.web.tokens import Role

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_NOT_FOUND = HTTPStatus.NOT_FOUND, "There is nothing at this address."


class Routes:
    def __init__(self, hub: Hub, files: Mapping[str, Path]) -> None:
        self._hub = hub
        self._files = files
        self._one_at_a_time = asyncio.Lock()

    async def file(self, path: str, query: str) -> Response:
        if path == "/phrases.json":
            daemon = self._hub.daemon
            language = language_for(daemon.table, query)
            return as_json(await asyncio.to_thread(phrases_view, daemon.games().values(), language))
        if not (found := self._files.get(path)):
            raise Refused(*_NOT_FOUND)
        return respond(await asyncio.to_thread(found.read_bytes), TYPES[found.suffix])

    async def api(self, path: str, query: str, role: Role) -> Response:
        match path:
            case "/api/state":
                return as_json(self._hub.view(role, language_for(self._hub.daemon.table, query)))
            case _ if path in ANSWERS:
                return await self._from_journal(ANSWERS[path], query)
            case "/api/last-minutes.vcd":
                return await self._last_minutes()
        raise Refused(*_NOT_FOUND)

    async def _from_journal(self, read: Answer, query: str) -> Response:
        try:
            asked = msgspec.convert(dict(parse_qsl(query)), Query, strict=False)
        except msgspec.ValidationError as error:
            raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None
        if not (journal := self._hub.daemon.journal):
            return as_json([])
        now = self._hub.daemon.snapshot()
        playing = None if now.state.over or now.idle else now.setup
        try:
            async with self._one_at_a_time:
                return as_json(await asyncio.to_thread(read, journal, asked, playing))
        except (*store.UNREADABLE, UserError):
            raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "The journal cannot be read.") from None

    async def _last_minutes(self) -> Response:
        daemon, out = self._hub.daemon, io.StringIO()
        async with self._one_at_a_time:
            await asyncio.to_thread(daemon.black_box.copy().save, out, daemon.complete)
        response = respond(out.getvalue().encode(), "text/plain")
        response.headers["Content-Disposition"] = 'attachment; filename="last-minutes.vcd"'
        return response


def as_json(value: object, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return respond(to_json(value), "application/json", status)


def respond(body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> Response:
    headers = {
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "Content-Security-Policy": _POLICY,
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status, status.phrase, Headers(headers), body)
