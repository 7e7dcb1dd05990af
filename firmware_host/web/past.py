"""The API's answers that are read from the journal. Each runs on a thread, away from the loop."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from firmware_host.daemon import store
from firmware_host.daemon.journal import Journal
from firmware_host.daemon.summary import summaries
from firmware_host.daemon.totals import latest_days
from firmware_host.games import Setup

_Seq = Annotated[int, Meta(ge=0, le=2**62)]
_MOST_DAYS = 31


class Query(Struct, frozen=True, forbid_unknown_fields=True):
    after: _Seq = 0
    before: _Seq | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


Answer = Callable[[Journal, Query, Setup | None], list[Any]]
"""Makes a route's list from the journal, the query and the game being played, if there is one."""


def _games(journal: Journal, asked: Query, playing: Setup | None) -> list[Any]:
    games = []
    for summary in summaries(journal.path, asked.before, asked.limit, journal.suspect):
        past = summary.game
        same = playing and (playing.game, playing.seed) == (past.setup.game, past.setup.seed)
        games.append(
            {
                "seq": past.seq,
                "wall": past.wall,
                "game": past.setup.game,
                "level": past.setup.level,
                "names": past.setup.names,
                "colours": past.setup.colours,
                "places": None if same else summary.places,
                "played": summary.played,
                "playing": bool(same),
            }
        )
    return games


def _events(journal: Journal, asked: Query, playing: Setup | None) -> list[Any]:
    found = store.events(journal.path, asked.after, asked.limit, journal.suspect)
    return [record for _, record in found]


def _totals(journal: Journal, asked: Query, playing: Setup | None) -> list[Any]:
    days = latest_days(journal.path, min(asked.limit, _MOST_DAYS), journal.suspect)
    return [{"day": day} | totals.figures() for day, totals in days.items()]


ANSWERS: Mapping[str, Answer] = {
    "/api/games": _games,
    "/api/events": _events,
    "/api/totals": _totals,
}
