"""The rows of the `events`, `games` and `steps` tables, and the seal that each one carries.

SQLite has no checksums, and passes over some lost rows without a word. So each row's JSON ends
with `"seal":[SEQ,PREVIOUS,CRC]`: its own number, that of the row before it, and a checksum.
Earlier releases pass over that key, and their own rows are read without one, so a flipped bit
that leaves such a row plausible is not noticed.
"""

import re
import struct
import zlib
from collections.abc import Callable
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from firmware_host.events import Record
from firmware_host.games import Setup
from firmware_host.referee.checkpoint import Step

T = TypeVar("T")

LAST_SEQ = 2**62
Wall = Annotated[float, Meta(ge=0, le=2e11)]
"""Unix seconds, as far as a date can be printed."""

_SEAL = re.compile(rb'"seal":\[(\d{1,19}),(\d{1,19}),(\d{1,10})\]\}')
_MOVE_NAME = re.compile(rb'\{"(?!seal")(\w+)"')


class Damaged(Exception):
    """The file's content is at fault, and not the disk."""


class PastGame(Struct, frozen=True):
    seq: int
    """Its `game_started` event's number."""
    wall: float
    """When it started, by a clock that may have been wrong. Nothing is ordered by it."""
    setup: Setup
    places: tuple[int, ...] | None


class Row(NamedTuple, Generic[T]):
    seq: int
    previous: int | None
    """The number of the row before it, 0 if it was the first, or None if it has no seal."""
    value: T


class Table(NamedTuple, Generic[T]):
    name: str
    decoder: Callable[..., Row[T]]

    def decode(self, columns: tuple[Any, ...]) -> Row[T]:
        """Check and decode a row whose text comes as bytes. Raises Damaged."""
        try:
            row = self.decoder(*columns)
        except (TypeError, ValueError, AttributeError, RecursionError, msgspec.DecodeError) as why:
            raise Damaged(f"a row of {self.name} is garbled") from why
        if not 0 < row.seq < LAST_SEQ:
            raise Damaged(f"a row of {self.name} has no possible number")
        return row


def seal(text: bytes, seq: int, previous: int, *others: bytes | float) -> str:
    """A JSON object with a seal added, which also covers the row's `others` columns."""
    body = text[:-1] + (b"" if text == b"{}" else b",")
    crc = _checksum(body, seq, previous, others)
    return f'{body.decode()}"seal":[{seq},{previous},{crc}]}}'


def unseal(text: bytes, seq: int, *others: bytes | float) -> int | None:
    """The number of the row before, or None if there is no seal for this row. Raises Damaged."""
    at = text.rfind(b'"seal":')
    found = _SEAL.fullmatch(text, at) if at > 0 else None
    if not found or int(found[1]) != seq:
        return None
    if int(found[3]) != _checksum(text[:at], seq, int(found[2]), others):
        raise Damaged("a checksum is wrong")
    return int(found[2])


def event_columns(wall: float, move: bytes, record: Record, previous: int) -> tuple[Any, ...]:
    """The seal goes with the move, so that the record is stored just as it was printed."""
    text = msgspec.json.encode(record)
    return record["seq"], wall, seal(move, record["seq"], previous, wall, text), text.decode()


def game_columns(game: PastGame, previous: int) -> tuple[Any, ...]:
    places = msgspec.json.encode(game.places) if game.places else b""
    setup = seal(msgspec.json.encode(game.setup), game.seq, previous, game.wall, places)
    return game.seq, game.wall, setup, places.decode() or None


def step_columns(step: Step, previous: int) -> tuple[Any, ...]:
    return step.seq, seal(msgspec.json.encode(step), step.seq, previous)


def _checksum(body: bytes, seq: int, previous: int, others: tuple[bytes | float, ...]) -> int:
    crc = zlib.crc32(body, zlib.crc32(b"%d,%d," % (seq, previous)))
    for each in others:
        crc = zlib.crc32(each if isinstance(each, bytes) else struct.pack(">d", each), crc)
    return crc


def _event(seq: int, wall: float, move: bytes | None, text: bytes) -> Row[tuple[float, Record]]:
    wall, record = msgspec.convert(wall, Wall), msgspec.json.decode(text)
    if not isinstance(record.get("event"), str) or repr(record.get("seq")) != repr(seq):
        raise ValueError("it is not this event")
    previous = unseal(move or b"", seq, wall, text)
    return Row(seq, seq - 1 if previous is None else previous, (wall, record))


def _caused(
    seq: int, wall: float, move: bytes | None, text: bytes
) -> Row[tuple[float, Record, str]]:
    _, previous, (wall, record) = _event(seq, wall, move, text)
    named = _MOVE_NAME.match(move or b"")
    return Row(seq, previous, (wall, record, named[1].decode() if named else ""))


def _game(seq: int, wall: float, text: bytes, places: bytes | None) -> Row[PastGame]:
    wall, setup = msgspec.convert(wall, Wall), msgspec.json.decode(text, type=Setup)
    podium = msgspec.json.decode(places, type=tuple[int, ...]) if places else None
    if not set(podium or ()) <= set(setup.seats):
        raise ValueError("somebody who did not play has a place")
    return Row(seq, unseal(text, seq, wall, places or b""), PastGame(seq, wall, setup, podium))


def _step(seq: int, text: bytes) -> Row[Step]:
    step = msgspec.json.decode(text, type=Step)
    if step.seq != seq or not 0 < step.events < 1000:
        raise ValueError("it is not this step")
    return Row(seq, unseal(text, seq), step)


EVENTS = Table("events", _event)
CAUSED_EVENTS = Table("events", _caused)
GAMES = Table("games", _game)
STEPS = Table("steps", _step)
TABLES: tuple[Table[Any], ...] = EVENTS, GAMES, STEPS
