"""Events as lines of text."""

import io
import json
import signal
import sys
from collections.abc import Iterable
from typing import Any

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
    """Names come from the page too, and must not be able to steer a terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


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


def outlast_the_terminal() -> None:
    """Drop what is printed once the terminal has closed, so that the daemon can stop cleanly."""
    for name, stream in (("stdout", sys.stdout), ("stderr", sys.stderr)):
        if stream and stream.isatty():
            terminal = io.BufferedWriter(_Terminal(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(terminal, stream.encoding, stream.errors, line_buffering=True)
            setattr(sys, name, text)


class _Terminal(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            signal.raise_signal(signal.SIGHUP)  # Some parents, such as make, do not pass it on.
            return len(data)
