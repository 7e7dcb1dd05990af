"""Counts the turns, calls and time of one game or visit. docs/journal.md defines the terms.

Events are first boiled down to the play that was not undone. That goes from the latest event
backwards, so each `undo` is met before what it took back, and recent play is known without reading
the rest of the journal.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from firmware_host.journal.rows import LAST_SEQ, Row, StoredEvent
from firmware_host.moves import Landed

Kind = Literal["game", "restart", "turn", "undo", "move", "call", "call_undone", "own_call"]
"""A `call` is the table's word on a landing, and an `own_call` is a person's."""

_Events = Iterable[Row[StoredEvent]]

_PAUSE_S = 5 * 60
"""A longer gap between two moves is not playing time."""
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


def not_undone(events: _Events) -> Iterator[Happening]:
    """What is left of these events once every `undo` has had its effect. Both go backwards.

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
    for t, moment in groupby(events, lambda row: row.value.record.get("t")):
        if isinstance(t, int | float):
            yield from reversed(list(_at_one_moment(t, reversed(list(moment)))))


def _at_one_moment(t: float, events: _Events) -> Iterator[Happening]:
    """Name events that share a time. Here they are in the order in which they happened."""
    cause: dict[str, object] = {}
    turn_begun = False
    for seq, _, wall, event in events:
        move, record = event.move, event.record
        cause = move or cause
        name, zone = record["event"], record.get("zone")
        if kind := _KINDS.get(name):
            turn_begun |= kind != "undo"
        elif name == "game_resumed" and not move:
            kind = "restart"
        elif name in _NOT_PLAY:
            continue
        elif zone:
            kind = "call" if Landed.__name__ in cause else "own_call"
        elif turn_begun:
            continue  # The table has rolled the dice for a turn that nobody has played yet.
        else:
            kind = "move"
        yield Happening(seq, wall, t, kind, zone or record.get("undone"))


class Totals(Struct):
    games: int = 0
    finished: int = 0
    visits: int = 0
    turns: int = 0
    calls: int = 0
    corrected: int = 0
    played_s: float = 0.0
    in_games_s: float = 0.0
    """The whole length of these games, even if they went on into another day."""
    in_visits_s: float = 0.0

    def figures(self) -> dict[str, float | None]:
        """The public form. An average of nothing is None."""
        return {
            "games": self.games,
            "finished": self.finished,
            "visits": self.visits,
            "turns": self.turns,
            "played_s": round(self.played_s, 1),
            "mean_game_s": _ratio(self.in_games_s, self.games, 1),
            "mean_visit_s": _ratio(self.in_visits_s, self.visits, 1),
            "mean_turn_s": _ratio(self.played_s, self.turns, 1),
            "calls": self.calls,
            "corrected": self.corrected,
            "corrected_share": _ratio(self.corrected, self.calls, 4),
        }


def added_up(days: Iterable[Totals]) -> Totals:
    return Totals(*map(sum, zip(*map(astuple, days), strict=True)))


def count_play(happenings: Iterable[Happening], in_mid_turn: bool) -> defaultdict[date, Totals]:
    """Each day's turns, calls and playing time. `in_mid_turn` says that a turn was counted before.

    A turn counts at its first move. Lengths come from `t`, which the date cannot disturb.
    """
    days: defaultdict[date, Totals] = defaultdict(Totals)
    counted, call = in_mid_turn, _Call()
    last_t: float | None = None
    for now in happenings:
        if now.kind == "restart":
            last_t = None
        elif now.kind in ("game", "turn"):
            counted, call = False, _Call()
            last_t = now.t if now.kind == "game" else last_t
        else:
            today = days[date.fromtimestamp(now.wall)]
            if now.kind != "move":
                call.hear(now, today)
            if now.is_play:
                today.turns += not counted
                if last_t is not None and 0 <= now.t - last_t <= _PAUSE_S:
                    today.played_s += now.t - last_t
                counted, last_t = True, now.t
    return days


def _ratio(part: float, whole: float, digits: int) -> float | None:
    return round(part / whole, digits) if whole else None


class _Call:
    """One turn's call. It is corrected if the turn is left with another zone, or with none."""

    def __init__(self) -> None:
        self._day: Totals | None = None
        """Where it was counted, once it has been."""
        self._zone: object = None
        self._corrected = False

    def hear(self, now: Happening, today: Totals) -> None:
        if now.kind != "own_call":
            # The table may think better of a doubtful call, and that is still one call.
            if not self._day or self._corrected or now.kind == "call_undone":
                self._day, self._corrected = today, False
                today.calls += 1
            self._zone = now.detail
        if self._day:
            corrected = now.kind == "call_undone" or now.detail != self._zone
            self._day.corrected += corrected - self._corrected
            self._corrected = corrected
