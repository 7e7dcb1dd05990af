"""All that the commands print: events, messages and the log."""

import json
import logging
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

import click

from firmware_host import plugins
from firmware_host.daemon.interfaces import Output
from firmware_host.events import Announcement, Record

_SENTENCES = {
    "game_started": "New game of {game}, at {level} level",
    "game_resumed": "Back to the game of {game}. It is {who}'s turn",
    "game_abandoned": "Nobody is playing",
    "turn_started": "{who}'s turn",
    "turn_ended": "  {who} passes{outcome}",
    "game_over": "Game over: {podium}",
    "move_undone": "  Taken back. It is {who}'s turn",
    "move_refused": "  No: {message}",
    "state_corrected": "  Corrected for {who}",
    "fault": "{message}",
}


class Narrator:
    """Words for events as they were written. It learns the game and its players as games start."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        # These serve from the start, since a history may begin in the middle of a game.
        games = plugins.built_in().values()
        self._commentary = {
            tag: line for game in games for tag, line in game.terminal_lines.items()
        }
        self._outside: Mapping[str, str] | None = None
        """The commentary of a game that is not built in, which may be faulty."""

    def say(self, record: Record) -> str:
        event = record["event"]
        if event in ("game_started", "game_resumed"):
            self._names = dict(enumerate(record["names"], 1))
            self._outside = _outside_commentary(record["game"])
        if event in _SENTENCES:
            return self._fill(_SENTENCES[event], record)
        if self._outside is not None:
            with suppress(LookupError, AttributeError, TypeError, ValueError):
                return self._fill(f"  {self._outside[event]}", record)
        elif event in self._commentary:
            return self._fill(f"  {self._commentary[event]}", record)
        fields = ", ".join(f"{k} {v}" for k, v in record.items() if k not in ("event", "seq", "t"))
        return printable(f"{event.replace('_', ' ').capitalize()}: {fields}".removesuffix(": "))

    def _fill(self, sentence: str, record: Record) -> str:
        extras = {
            "who": self._name(record.get("player", 0)),
            "doubt": "" if record.get("sure") else " (unsure)",
            "outcome": f": {record['verdict']}" if "verdict" in record else "",
            "podium": ", ".join(map(self._name, record.get("places", ()))),
        }
        return printable(sentence.format_map(extras | record).removesuffix(": "))

    def _name(self, player: int) -> str:
        return self._names.get(player, f"Player {player}")


def _outside_commentary(game: str) -> Mapping[str, str] | None:
    if game in plugins.built_in():
        return None
    return getattr(plugins.installed().games.get(game), "terminal_lines", {})


def printable(text: str) -> str:
    """Text from a file, a path or the page, with nothing left in it that can steer a terminal."""
    text = text.replace("\t", " ")
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


class Printer(Output):
    """Prints each event once it has been saved."""

    def __init__(self, as_json: bool) -> None:
        self._narrator = None if as_json else Narrator()

    def line(self, news: Announcement) -> str:
        if self._narrator:
            return f"{news.t:8.1f}  {self._narrator.say(news.record())}"
        return json.dumps(news.record())

    def on_saved(self, news: Iterable[Announcement]) -> None:
        for each in news:
            sys.stdout.write(self.line(each) + "\n")
        sys.stdout.flush()


def say(text: str = "", *, label: str = "", colour: str | None = None, err: bool = False) -> None:
    """Print one line that cannot steer a terminal. `colour` is the label's, or else the line's."""
    label, text = printable(label), printable(text)
    if colour and label:
        label = click.style(label, fg=colour, bold=True)
    elif colour:
        text = click.style(text, fg=colour)
    click.echo(label + text, err=err)  # noqa: TID251


class LogFormatter(logging.Formatter):
    """Makes the log as harmless as `say` does. Only a traceback has more than one line."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return f"tableref: {printable(record.message)}"

    def format(self, record: logging.LogRecord) -> str:
        return printable_lines(super().format(record))
