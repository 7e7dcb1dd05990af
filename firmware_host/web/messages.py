"""An HTTP request and its response, as the rest of the server sees them."""

import zlib
from collections.abc import Iterator, Mapping
from http import HTTPStatus

from msgspec import Struct

from firmware_host.events import to_json

Headers = Mapping[str, str]
"""By lower-case name. Repeats are joined, and so match nothing that only one may say."""

_PIECE_BYTES = 16_384
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


class Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self) -> "Response":
        response = as_json({"error": str(self)}, self.status)
        if self.status == HTTPStatus.UNAUTHORIZED:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


class Request(Struct, frozen=True):
    method: str
    path: str
    query: str
    version: str
    headers: Headers
    peer: str
    """The client's address."""
    reached: str
    """The table's own address, at its end of the connection."""


class Response(Struct):
    status: HTTPStatus
    headers: dict[str, str]
    body: bytes = b""
    packed: bool = False
    """Whether the body is held in gzip's format, to be unpacked as the client takes it."""

    def pieces(self) -> Iterator[bytes]:
        if not self.packed:
            for start in range(0, len(self.body), _PIECE_BYTES):
                yield self.body[start : start + _PIECE_BYTES]
            return
        unpacker, rest = zlib.decompressobj(16 + zlib.MAX_WBITS), self.body
        while piece := unpacker.decompress(rest, _PIECE_BYTES):
            rest = unpacker.unconsumed_tail
            yield piece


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
    return Response(status, headers, body)
