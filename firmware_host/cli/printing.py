"""All that the commands print: events, messages and the log."""

import json
import logging
import sys
from collections.abc import Iterable

import click

from firmware_host.events import Record

_SENTENCES = {
    "game_started": "New game of {game}, at {level} level",
    "game_resumed": "Back to the game of {game}. It is {who}'s turn",
    "game_abandoned": "Nobody is playing",
    "turn_started": "{who}'s turn",
    "turtle_landed": "  {who} lands: {zone}{doubt}, flip {flips}",
    "tile_flipped": "  {who} flips the {animal}",
    "ball_advanced": "  {who}'s ball on row {row} moves to space {space}",
    "swim_ring_given": "  {who} gets a swim ring",
    "dice_counted": "  {who}'s dice say {turns}",
    "shell_turned": "  {who}'s shell: {turns}",
    "trinket_collected": "  {who} collects a {trinket}",
    "snail_finished": "  {who} finishes in place {place}",
    "turn_ended": "  {who} passes{outcome}",
    "game_over": "Game over: {podium}",
    "move_undone": "  Taken back. It is {who}'s turn",
    "move_refused": "  No: {message}",
    "state_corrected": "  Corrected for {who}",
    "fault": "{message}",
}


class Narrator:
    """Words for events. It learns the players' names as games start."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}

    def say(self, record: Record) -> str:
        if "names" in record:
            self._names = dict(enumerate(record["names"], 1))
        if sentence := _SENTENCES.get(record["event"]):
            words = sentence.format(
                **record,
                who=self._name(record.get("player", 0)),
                doubt="" if record.get("sure") else " (unsure)",
                outcome=f": {record['verdict']}" if "verdict" in record else "",
                podium=", ".join(map(self._name, record.get("places", ()))),
            )
        else:
            fields = (f"{k} {v}" for k, v in record.items() if k not in ("event", "seq", "t"))
            words = f"{record['event'].replace('_', ' ').capitalize()}: {', '.join(fields)}"
        return printable(words.removesuffix(": "))

    def _name(self, player: int) -> str:
        return self._names.get(player, f"Player {player}")


def printable(text: str) -> str:
    """Text from a file, a path or the page, with nothing left in it that can steer a terminal."""
    text = text.replace("\t", " ")
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


class Printer:
    def __init__(self, as_json: bool) -> None:
        self._narrator = None if as_json else Narrator()

    def line(self, record: Record) -> str:
        if self._narrator:
            return f"{record['t']:8.1f}  {self._narrator.say(record)}"
        return json.dumps(record)

    def __call__(self, records: Iterable[Record]) -> None:
        for record in records:
            sys.stdout.write(self.line(record) + "\n")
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
