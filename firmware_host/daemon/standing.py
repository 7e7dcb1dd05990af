"""Boils events down to the play that still stands once every `undo` has had its effect."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from firmware_host.daemon.summary import NOT_PLAY
from firmware_host.events import Record
from firmware_host.moves import Landed
from firmware_host.referee.memory import MOST_STEPS

Kind = Literal["game", "restart", "turn", "move", "call", "call_undone", "own_call", "end"]
"""A `call` is the table's word on a landing, and an `own_call` is a person's."""

_KINDS: dict[str, Kind] = {
    "game_started": "game",
    "game_resumed": "restart",
    "turn_started": "turn",
    "game_over": "end",
}
_UNDO_REACH = 10 * MOST_STEPS
"""How many events are held back, in case they are undone. A step has a few."""


class Happening(Struct, gc=False):
    seq: int
    wall: float
    t: float
    kind: Kind
    detail: object
    """A game's level, or a call's zone."""


def standing(events: Iterable[tuple[float, Record, str]]) -> Iterator[Happening]:
    """Takes what `store.events_with_moves` gives."""
    held: deque[Happening] = deque()
    cause = ""
    for wall, record, move in events:
        cause = move or cause
        name, t = record["event"], record.get("t")
        if name == "move_undone" and isinstance(undone := record.get("undone"), list):
            _take_back(held, {seq for seq in undone if isinstance(seq, int)})
        elif (name in _KINDS or name not in NOT_PLAY) and isinstance(t, int | float):
            kind, zone = _KINDS.get(name, "move"), record.get("zone")
            if zone and kind == "move":
                kind = "call" if cause == Landed.__name__ else "own_call"
            held.append(Happening(record["seq"], wall, t, kind, zone or record.get("level")))
            if len(held) > _UNDO_REACH:
                yield held.popleft()
    yield from held


def _take_back(held: deque[Happening], undone: set[int]) -> None:
    """Remove one step. If it began a turn or a game, all that has happened since goes with it."""
    tail: list[Happening] = []
    while held and undone and held[-1].seq >= min(undone):
        tail.append(held.pop())
    began = any(each.seq in undone and each.kind in ("game", "turn") for each in tail)
    for each in reversed(tail):
        if each.seq in undone and each.kind == "call":
            each.kind = "call_undone"
            held.append(each)
        elif each.seq not in undone and not began:
            held.append(each)
