"""The one row of the `current` table: the game in progress, what the lake has learnt, and an index.

It is the saved game's JSON with two more keys, `learnt` and `journal_index`, which earlier
releases pass over. Each part has its own seal, and is read alone, so damage to one spares the rest.
"""

from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct

from firmware_host.journal.rows import Damaged, seal, unseal
from firmware_host.referee.checkpoint import SavedGame
from firmware_host.sensing.lake.slide.learnt import BeamFlaw, Learnt

T = TypeVar("T")

Spans = dict[str, tuple[int, int]]
"""The first and last row of each table, or 0 and 0 if it is empty."""

_LEARNT, _INDEX = b',"learnt":', b',"journal_index":'
_NO_GAME = b'{"setup":null,'


class Index(Struct, frozen=True):
    """What the journal should hold. With the rows' seals, it shows whether any row has gone."""

    seq: int
    """The last number that was given to an event, even if that event has since been lost."""
    spans: Spans


class Current(Struct, frozen=True):
    saved: SavedGame | None = None
    learnt: Learnt | None = None
    index: Index | None = None
    seq: int | None = None
    """The last event that `saved` includes, if it has a seal to say so."""
    garbled: frozenset[str] = frozenset({"saved", "learnt", "index"})
    """The fields above that could not be read."""


class _Lake(Struct, frozen=True):
    learnt: Learnt | None = None


def encode(saved: SavedGame | None, learnt: Learnt | None, seq: int, spans: Spans) -> str:
    game = seal(msgspec.json.encode(saved or {"setup": None}), 0, seq)
    lake = seal(msgspec.json.encode(learnt), 0, 0) if learnt else "null"
    index = seal(msgspec.json.encode(Index(seq, spans)), 0, 0)
    return f"{game[:-1]}{_LEARNT.decode()}{lake}{_INDEX.decode()}{index}}}"


def decode(text: object) -> Current:
    """Read each part that can be read."""
    if not isinstance(text, bytes):
        return Current()
    body, _ = _cut(text[:-1], _INDEX)
    game, lake = _cut(body, _LEARNT)
    game += b"}"
    saved = learnt = index = seq = None
    garbled = set(Current().garbled)
    with suppress(Damaged):
        index = decode_index(text)
        garbled.remove("index")
    with suppress(Damaged):
        seq = _unseal(game, needed=bool(index))
        saved = None if game.startswith(_NO_GAME) else _parse(game, SavedGame)
        garbled.remove("saved")
    with suppress(Damaged):
        _unseal(lake or b"", needed=lake != b"null" and (bool(index) or seq is not None))
        learnt = _usable(_parse(b'{"learnt":%b}' % lake if lake else game, _Lake).learnt)
        garbled.remove("learnt")
    return Current(saved, learnt, index, seq, frozenset(garbled))


def decode_index(text: bytes) -> Index | None:
    """None if the row was written without one. Raises Damaged."""
    _, index = _cut(text[:-1], _INDEX)
    if index is None:
        return None
    _unseal(index, needed=True)
    return _parse(index, Index)


def _cut(text: bytes, key: bytes) -> tuple[bytes, bytes | None]:
    """Split an object's last key off. Text that has been laid out afresh is left whole."""
    before, found, after = text.rpartition(key)
    return (before, after) if found else (text, None)


def _unseal(part: bytes, needed: bool) -> int | None:
    seq = unseal(part, 0)
    if needed and seq is None:
        raise Damaged("a seal has gone")
    return seq


def _parse(text: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Damaged("the current row is garbled") from error


def _usable(learnt: Learnt | None) -> Learnt | None:
    """Check what the types leave open, and the lake's sums rely on."""
    if learnt:
        size = len(BeamFlaw().mean)
        lists = [each for beam in learnt.beams for each in (beam.mean, beam.covariance)]
        lists += [row for beam in learnt.beams for row in beam.covariance]
        shaped = all(len(each) == size for each in lists)
        shaped &= len(learnt.grip) == len(Learnt(0, ()).grip)
        if not shaped or min(learnt.friction, learnt.friction_spread, learnt.blur_mm) <= 0:
            raise Damaged("what the lake has learnt is impossible")
    return learnt
