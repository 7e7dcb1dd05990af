"""Boils events down to the play that still stands once every `undo` has had its effect.

It goes from the latest event backwards, so each `undo` is met before what it took back, and
recent play is known without reading the rest of the journal.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from firmware_host.daemon.store.rows import LAST_SEQ
from firmware_host.events import Record
from firmware_host.moves import Landed

Kind = Literal["game", "restart", "turn", "undo", "move", "call", "call_undone", "own_call"]
"""A `call` is the table's word on a landing, and an `own_call` is a person's."""

_Events = Iterable[tuple[float, Record, str]]

_KINDS: dict[str, Kind] = {"game_started": "game", "turn_started": "turn", "move_undone": "undo"}
_NOT_PLAY = {
    "fault",
    "game_abandoned",
    "game_resumed",
    "lake_forgotten",
    "move_refused",
    "powering_off",
    "shells_zeroed",
    "volume_set",
}


class Happening(Struct, gc=False):
    seq: int
    wall: float
    t: float
    kind: Kind
    detail: object
    """A call's zone, or the numbers that an `undo` took back."""

    @property
    def is_play(self) -> bool:
        return self.kind in ("move", "call", "own_call")


def standing(events: _Events) -> Iterator[Happening]:
    """What stands of the events from `store.events_backwards`, the latest first.

    When the start of a turn or a game is undone, all that had happened in it goes too.
    """
    held: list[Happening] = []
    undone: dict[int, range] = {}  # For each event, the numbers between its step and the undo.
    earliest = LAST_SEQ
    for each in _happenings(events):
        since = undone.pop(each.seq, None)
        if each.kind == "undo":
            listed = each.detail if isinstance(each.detail, list) else []
            if step := [seq for seq in listed if isinstance(seq, int)]:
                undone |= dict.fromkeys(step, range(max(step) + 1, each.seq))
                earliest = min(earliest, *step)
        elif since is None:
            held.append(each)
        elif each.kind == "call":
            held.append(replace(each, kind="call_undone"))
        elif each.kind in ("game", "turn"):
            held = [it for it in held if it.seq not in since or it.kind == "restart"]
        # No undo reaches back past the start of a game that still stands.
        if not undone or each.seq <= earliest or (each.kind == "game" and since is None):
            yield from held
            held, undone, earliest = [], {}, LAST_SEQ
    yield from held


def _happenings(events: _Events) -> Iterator[Happening]:
    for t, moment in groupby(events, lambda event: event[1].get("t")):
        if isinstance(t, int | float):
            yield from reversed(list(_at_one_moment(t, reversed(list(moment)))))


def _at_one_moment(t: float, events: _Events) -> Iterator[Happening]:
    """Name events that share a time. Here they are in the order in which they happened."""
    cause, turn_begun = "", False
    for wall, record, move in events:
        cause = move or cause
        name, zone = record["event"], record.get("zone")
        if kind := _KINDS.get(name):
            turn_begun |= kind != "undo"
        elif name == "game_resumed" and not move:
            kind = "restart"
        elif name in _NOT_PLAY:
            continue
        elif zone:
            kind = "call" if cause == Landed.__name__ else "own_call"
        elif turn_begun:
            continue  # The table has rolled the dice for a turn that nobody has played yet.
        else:
            kind = "move"
        yield Happening(record["seq"], wall, t, kind, zone or record.get("undone"))
