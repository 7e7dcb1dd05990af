"""How much was played on each day. docs/journal.md defines the terms."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import takewhile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from firmware_host.daemon import store
from firmware_host.daemon.period import Period
from firmware_host.daemon.standing import Happening, standing
from firmware_host.daemon.store import dates
from firmware_host.daemon.store.past import events_with_moves
from firmware_host.daemon.store.rows import LAST_SEQ

_PAUSE_S = 5 * 60
"""A longer gap between two moves is not playing time."""
_VISIT_ENDS_S = 30 * 60
"""At `lights` level a game never ends, so a gap as long as this starts another visit."""
_MOST_LATEST_EVENTS = 50_000
"""The running table reads no more than this for its page."""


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


def daily(path: Path, period: Period, on_loss: store.OnLoss) -> dict[date, Totals]:
    """The totals of each day on which somebody played, the earliest first."""
    if not (span := period.span(path)):
        return {}
    # Whole games are read, since one may begin before the period, or be undone after it.
    start, end, level = span.start, LAST_SEQ, None
    for game in store.games(path, on_loss=on_loss):
        if game.seq <= span.start:
            start, level = game.seq, game.setup.level
            break
        end = game.seq if game.seq >= span.stop else end
    days = _count(path, range(start, end), level, on_loss)
    return {day: days[day] for day in sorted(days) if period.has_day(day)}


def latest_days(path: Path, count: int, on_loss: store.OnLoss) -> dict[date, Totals]:
    """The last few days on which somebody played, the latest first, however long the journal is.

    There are fewer if they were very busy.
    """
    try:
        span, cut_short = dates.latest(path, count, _MOST_LATEST_EVENTS)
    except store.Damaged as error:
        on_loss(str(error))
        raise
    game = next(store.games(path, span.start + 1, 1, on_loss), None)
    days = _count(path, span, game.setup.level if game else None, on_loss)
    if cut_short and len(days) > 1:
        del days[next(iter(days))]  # Only the end of that day was read.
    return dict(list(reversed(days.items()))[:count])


def _count(path: Path, span: range, level: object, on_loss: store.OnLoss) -> dict[date, Totals]:
    events = events_with_moves(path, max(0, span.start - 1), span.stop - span.start, on_loss)
    tally = _Tally(level)
    for each in standing(takewhile(lambda event: event[1]["seq"] < span.stop, events)):
        tally.add(each)
    return dict(tally.days)


def _ratio(part: float, whole: float, digits: int) -> float | None:
    return round(part / whole, digits) if whole else None


class _Tally:
    """Counts a game, a visit or a turn at its first move, so those that nobody played are left out.

    Lengths come from `t`, which the date cannot disturb.
    """

    def __init__(self, level: object) -> None:
        self.days: dict[date, Totals] = defaultdict(Totals)
        self._level = level
        self._game_day: Totals | None = None
        """Where the present game or visit was counted, once it has been."""
        self._turn_counted = False
        self._turn_began: float | None = None
        self._t: float | None = None
        self._call: tuple[Totals, object] | None = None
        """Where this turn's call was counted, and the zone that the table gave."""
        self._corrected = False

    def add(self, now: Happening) -> None:
        match now.kind:
            case "game":
                self._level, self._game_day, self._t = now.detail, None, now.t
                self._begin_turn(now.t)
            case "restart":
                self._t = None
            case "turn":
                self._begin_turn(now.t)
            case "move" if now.t == self._turn_began:
                pass  # The table has rolled the dice for a turn that nobody has played yet.
            case "call" | "call_undone" | "own_call":
                self._judge(now, self._play(now))
            case _:
                self._play(now)

    def _begin_turn(self, t: float) -> None:
        self._turn_counted, self._turn_began, self._call = False, t, None

    def _play(self, now: Happening) -> Totals:
        today, visiting = self.days[date.fromtimestamp(now.wall)], self._level == "lights"
        gap = now.t - self._t if self._t is not None and now.t >= self._t else float("inf")
        self._t = now.t
        if self._game_day is None or (visiting and gap >= _VISIT_ENDS_S):
            self._game_day = today
            today.visits += visiting
            today.games += not visiting
        if not self._turn_counted:
            self._turn_counted = True
            today.turns += 1
        played_s = gap if gap <= _PAUSE_S else 0.0
        today.played_s += played_s
        if visiting:
            self._game_day.in_visits_s += played_s
        else:
            self._game_day.in_games_s += played_s
            self._game_day.finished += now.kind == "end"
        return today

    def _judge(self, now: Happening, today: Totals) -> None:
        """A call is corrected if the turn is left with another zone, or with none."""
        if now.kind == "own_call":
            if self._call:
                self._set_corrected(self._call[0], now.detail != self._call[1])
            return
        # The table may think better of a doubtful call, and that is still one call.
        if not self._call or self._corrected or now.kind == "call_undone":
            self._call, self._corrected = (today, now.detail), False
            today.calls += 1
        self._call = self._call[0], now.detail
        self._set_corrected(self._call[0], now.kind == "call_undone")

    def _set_corrected(self, day: Totals, corrected: bool) -> None:
        day.corrected += corrected - self._corrected
        self._corrected = corrected
