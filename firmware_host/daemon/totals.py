"""Counts the turns, calls and time of one game or visit. docs/journal.md defines the terms."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from msgspec import Struct
from msgspec.structs import astuple

from firmware_host.daemon.standing import Happening

_PAUSE_S = 5 * 60
"""A longer gap between two moves is not playing time."""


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
