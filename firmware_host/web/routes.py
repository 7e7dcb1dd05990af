"""Answers to plain HTTP requests. They only read: every change goes through the WebSocket."""

import asyncio
import io
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl

import msgspec

from firmware_host.errors import UserError
from firmware_host.games import Setup
from firmware_host.journal import store
from firmware_host.journal.journal import Journal
from firmware_host.recording.tape import BlackBox
from firmware_host.web.files import TYPES
from firmware_host.web.hub import Hub
from firmware_host.web.messages import Refused, Response, as_json, respond
from firmware_host.web.phrases import language_for, phrases_view
from firmware_host.web.tokens import Role

_NOT_FOUND = HTTPStatus.NOT_FOUND, "There is nothing at this address."


class Routes:
    def __init__(self, hub: Hub, files: Mapping[str, Path], edition: str) -> None:
        self._hub = hub
        self._files = files
        self.edition = edition
        # A browser asks for many files at once, and each thread that read one would stay for good.
        self._one_file_at_a_time = asyncio.Lock()
        self._one_at_a_time = asyncio.Lock()

    async def file(self, path: str, query: str) -> Response:
        async with self._one_file_at_a_time:
            return await asyncio.to_thread(self._read_file, path, query)

    def _read_file(self, path: str, query: str) -> Response:
        if path == "/phrases.json":
            daemon = self._hub.daemon
            return as_json(phrases_view(daemon.games().values(), language_for(daemon.table, query)))
        try:
            body = (found := self._files[path]).read_bytes()
        except (KeyError, FileNotFoundError):  # An upgrade may have removed it.
            raise Refused(*_NOT_FOUND) from None
        if found == self._files["/"]:
            body = body.replace(b"$edition", self.edition.encode())
        return respond(body, TYPES[found.suffix])

    async def api(self, path: str, query: str, role: Role) -> Response:
        match path:
            case "/api/state":
                return as_json(self._hub.view(role, language_for(self._hub.daemon.table, query)))
            case "/api/last-minutes.vcd":
                return await self._last_minutes()
        now = self._hub.daemon.snapshot()
        playing = None if now.state.over or now.idle else now.setup
        async with self._one_at_a_time:
            journal = self._hub.daemon.journal
            return await asyncio.to_thread(_from_journal, journal, path, query, playing)

    async def _last_minutes(self) -> Response:
        daemon = self._hub.daemon
        async with self._one_at_a_time:
            return await asyncio.to_thread(_recording, daemon.black_box.copy(), daemon.complete)


def _from_journal(
    journal: Journal | None, path: str, query: str, playing: Setup | None
) -> Response:
    from firmware_host.web.past import ANSWERS, Query  # Most visits never need it.

    if path not in ANSWERS:
        raise Refused(*_NOT_FOUND)
    try:
        asked = msgspec.convert(dict(parse_qsl(query)), Query, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None
    if not journal:
        return as_json([])
    journal.flush()  # A client asks as soon as it has an event, which is before its commit.
    try:
        return as_json(ANSWERS[path](journal, asked, playing))
    except (*store.UNREADABLE, UserError):
        raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "The journal cannot be read.") from None


def _recording(black_box: BlackBox, until: float) -> Response:
    """It may run to megabytes, so it is packed as it is written, and waits so for a slow client."""
    import gzip

    packed = io.BytesIO()
    with gzip.open(packed, "wt", compresslevel=1, encoding="utf-8") as out:
        black_box.save(out, until)
        size = out.tell()
    response = respond(packed.getvalue(), "text/plain")
    response.packed = True
    response.headers["Content-Length"] = str(size)
    response.headers["Content-Disposition"] = 'attachment; filename="last-minutes.vcd"'
    return response
