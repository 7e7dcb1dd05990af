"""What became of each past game: whether anybody played it, and who had finished by its end."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path

from msgspec import Struct

from firmware_host.daemon import store
from firmware_host.daemon.store.rows import LAST_SEQ
from firmware_host.events import Record
from firmware_host.games import Setup, find_game
from firmware_host.plugins import PLUGIN_ERRORS

NOT_PLAY = {
    "fault",
    "game_abandoned",
    "game_resumed",
    "lake_forgotten",
    "move_refused",
    "move_undone",
    "powering_off",
    "shells_zeroed",
    "volume_set",
}


class Summary(Struct, frozen=True):
    game: store.PastGame
    played: bool
    places: tuple[int, ...] | None
    """Its result or, if a new game cut it short, the places that had been settled."""

    @property
    def is_visit(self) -> bool:
        """Whether it was played at `lights` level, where a game needs no result."""
        return self.played and self.game.setup.level == "lights"


def summaries(
    path: Path,
    before: int | None = None,
    limit: int = LAST_SEQ,
    on_loss: store.OnLoss | None = None,
    wanted: Callable[[store.PastGame], bool] = lambda game: True,
) -> Iterator[Summary]:
    """As `store.games`. A game with no result is summed up from its events."""
    end = before
    for game in store.games(path, before, limit, on_loss):
        if wanted(game):
            yield _summary(path, game, end)
        end = game.seq


def _summary(path: Path, game: store.PastGame, end: int | None) -> Summary:
    places, played = game.places, True
    if not places:
        events = _events(path, game.seq, end or LAST_SEQ)
        # A kiosk may have dropped the game's first events, and damage may have taken them.
        with suppress(store.Damaged):
            if (first := next(events, None)) and first["seq"] == game.seq:
                play = _first_play(first, events)
                played = play is not None
                if play and end and game.setup.level == "referee":
                    places = _places(game.setup, chain([play], events))
    return Summary(game, played, places)


def _events(path: Path, first: int, end: int) -> Iterator[Record]:
    records = (record for _, record in store.events(path, first - 1, end - first))
    return takewhile(lambda record: record["seq"] < end, records)


def _first_play(start: Record, events: Iterator[Record]) -> Record | None:
    """Pass over the events that open this game, and any other that was started and taken back."""
    for event in events:
        start = event if event["event"] == "game_started" else start
        if event.get("t") != start.get("t") and event["event"] not in NOT_PLAY:
            return event
    return None


def _places(setup: Setup, events: Iterable[Record]) -> tuple[int, ...] | None:
    with suppress(*PLUGIN_ERRORS):
        places = tuple(find_game(setup.game).places_so_far(events))
        if places and set(places) <= set(setup.seats):
            return places
    return None
