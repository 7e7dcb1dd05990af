"""The page of a table that cannot start. It says why, and offers nothing else."""

import asyncio
import html
import logging
import socket
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from string import Template

from firmware_host.errors import UserError
from firmware_host.language import PHRASES, preferred, worded
from firmware_host.table.services import Web
from firmware_host.web.access import AccessControl
from firmware_host.web.addresses import addresses
from firmware_host.web.connections import serve_http
from firmware_host.web.listening import listen
from firmware_host.web.messages import Refused, Request, Response, respond
from firmware_host.web.tokens import Keyring

_log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
_FILES = {"/standby.js": "text/javascript", "/icon.svg": "image/svg+xml"}
_RETRY_S = 2.0
_ASK_THE_PI = PHRASES("page.ask_the_pi", command="`systemctl status tableref`")
_SENTENCES = ("cannot_start", "needs_adult", "starts_by_itself")


async def serve_standby_page(
    errors: Sequence[UserError],
    web: Web,
    port: int | None,
    state: Path,
    language: str | None = None,
) -> None:
    """Serve until cancelled. `errors` may change meanwhile. The browser may choose `language`."""
    sock = await _listen_patiently(web.host, web.port if port is None else port)
    port = sock.getsockname()[1]
    access = AccessControl(web, port, Keyring(state))
    template = Template(Path(__file__).with_name("standby.html").read_text())
    files = {path: (_STATIC / path[1:]).read_bytes() for path in _FILES}

    async def answer(request: Request) -> Response:
        path = request.path
        access.check_host(request.headers, request.reached)
        if path in files:
            return respond(files[path], _FILES[path])
        if path != "/":
            raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "The table cannot start.")
        spoken = language or preferred(request.headers.get("accept-language", ""))
        try:
            await access.role_of(access.token_in(request.headers))
            reasons = "".join(map(_reason, errors))
        except Refused:
            reasons = f"<section><p>{_marked_up(worded(_ASK_THE_PI, spoken))}</p></section>"
        words = {key: html.escape(worded(PHRASES(f"page.{key}"), spoken)) for key in _SENTENCES}
        page = template.substitute(words, language=spoken, reasons=reasons)
        return respond(page.encode(errors="replace"), "text/html")

    _log.info("The table's page is at %s", addresses(web, port)[0])
    await serve_http(sock, answer)


async def _listen_patiently(host: str, port: int) -> socket.socket:
    while True:
        try:
            return listen(host, port)
        except OSError:  # At boot, the address may only be late.
            await asyncio.sleep(_RETRY_S)


def _reason(error: UserError) -> str:
    cause = f"{error.cause[:1].upper()}{error.cause[1:]}."
    place, cause, cure = map(_marked_up, (error.place, cause, error.cure))
    return f'<section lang="en"><h2>{place}</h2><p><b>{cause}</b></p><p>{cure}</p></section>'


def _marked_up(text: str) -> str:
    parts = html.escape(text).split("`")
    return "".join(f"<code>{part}</code>" if n % 2 else part for n, part in enumerate(parts))
