"""Works out which games were played, from what is left of both the results and the events."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from firmware_host.events import GameOver, GameStarted, Record
from firmware_host.games import Setup
from firmware_host.journal.rows import PastGame, Row


class Results:
    """Give it each event that was found, in order, and tell it of each gap among them."""

    def __init__(self, rows: Mapping[int, Row[PastGame]]) -> None:
        self._rows = dict(rows)
        self._told: dict[int, PastGame] = {}
        """The games as the events tell them."""
        self._playing: list[int] = []
        """The games that have begun since the last gap."""
        self._cut_short: set[int] = set()

    def gap(self) -> None:
        self._cut_short.update(self._playing[-1:])
        self._playing.clear()

    def event(self, wall: float, record: Record) -> None:
        seq, row = record["seq"], self._rows.get(record["seq"])
        if row and row.previous is None and record["event"] != "game_started":
            del self._rows[seq]  # Its number is garbled.
        with suppress(msgspec.ValidationError):
            match record["event"]:
                case "game_started":
                    self._started(seq, wall, record)
                case "game_over":
                    self._place(msgspec.convert(record, GameOver).places)
                case "move_undone":
                    self._undone(msgspec.convert(record.get("undone"), set[int]))

    def games(self, first: int, last: int, playing: Setup | None) -> list[PastGame]:
        """The games in order. A row with no seal is believed only between these numbers."""
        games = dict(self._told)
        if playing and self._playing:
            games[self._playing[-1]] = replace(games[self._playing[-1]], setup=playing)
        for seq, row in self._rows.items():
            # A broken log can leave a row as it was before its game ended.
            told = games.get(seq) if seq not in self._cut_short else None
            if first <= seq and (seq <= last or row.previous is not None):
                games[seq] = replace(row.value, places=row.value.places or (told and told.places))
        return [games[seq] for seq in sorted(games)]

    def lost(self, first: int, last: int) -> bool:
        """Whether any game, or how it ended, is known to be missing. The numbers are of games."""
        named = {first, last, *(row.previous or 0 for row in self._rows.values())}
        missing = {seq for seq in named if seq >= max(1, first)} - {*self._rows, *self._told}
        return bool(missing or self._cut_short - self._rows.keys())

    def _started(self, seq: int, wall: float, record: Record) -> None:
        try:
            start = msgspec.convert(record, GameStarted)
            seats = zip(start.names, start.colours, strict=False)
            players = [{"name": name, "colour": colour} for name, colour in seats]
            setup = msgspec.convert(record | {"players": players}, Setup)
        except msgspec.ValidationError:
            self.gap()
        else:
            self._told[seq] = PastGame(seq, wall, setup, None)
            self._playing.append(seq)

    def _undone(self, undone: set[int]) -> None:
        if not (taken_back := [seq for seq in undone if seq in self._told]):
            self._place(None)
        for seq in taken_back:
            self._told.pop(seq, None)
            self._rows.pop(seq, None)
            self._playing = [each for each in self._playing if each != seq]

    def _place(self, places: tuple[int, ...] | None) -> None:
        for seq in self._playing[-1:]:
            if set(places or ()) <= set(self._told[seq].setup.seats):
                self._told[seq] = replace(self._told[seq], places=places)
