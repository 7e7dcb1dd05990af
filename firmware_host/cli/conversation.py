"""Talking a builder through a job, at the terminal.

Each question raises click.Abort if the input has ended, or on Ctrl-C.
"""

import difflib
import select
import sys
import termios
from collections.abc import Callable, Mapping, Sequence

import click

from firmware_host.cli.printing import printable_lines, say
from firmware_host.setup.finder import Prompt

_LOOK_S = 0.05


class Conversation:
    """The `Builder` of a search or a guided test."""

    def tell(self, news: Prompt) -> None:
        for line in news.text.split("\n"):
            say(line)

    def ask(self, question: Prompt) -> str:
        return choose(question.text, question.answers) if question.answers else _line(question.text)

    def do(self, task: Prompt) -> bool:
        skip = "" if task.kind == "let go" else " (or s to skip)"
        return not _line(f"{task.text}\nThen press Enter{skip}").lower().startswith("s")

    def until(self, task: Prompt, done: Callable[[], bool]) -> bool:
        say()
        say(f"{task.text} (If there is none, press Enter.)")
        finished = False
        # Looking for a line comes last: at the Pi's own keyboard, Enter is also a key that moves.
        while not select.select([sys.stdin], [], [], _LOOK_S)[0]:
            if finished:
                if sys.stdin.isatty():  # A key that is to be a button has also typed its letter.
                    termios.tcflush(sys.stdin, termios.TCIFLUSH)
                return True
            finished = done()
        if not sys.stdin.readline():
            raise click.Abort
        return False


def choose(question: str, answers: Sequence[str], default: str | None = None) -> str:
    """Ask until one of these answers is given, in any case."""
    choice = click.Choice(answers, case_sensitive=False)
    return str(click.prompt(printable_lines(f"\n{question}"), default, type=choice))


def pick(question: str, answers: Mapping[str, str], default: str | None) -> str:
    """Choose from answers that each need a few words."""
    listing = "".join(f"\n  {answer:12}{words}" for answer, words in answers.items())
    choice = click.Choice(list(answers), case_sensitive=False)
    prompt = printable_lines(f"\n{question}{listing}\nYour choice")
    return str(click.prompt(prompt, default, type=choice, show_choices=False))


def _line(question: str) -> str:
    return str(click.prompt(printable_lines(f"\n{question}"), "", show_default=False)).strip()


def show_changes(old: str, new: str) -> None:
    """Print the lines that a file would lose and gain."""
    for line in list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]:
        if not line.startswith("@@"):
            say(f"  {line}", colour="green" if line.startswith("+") else "red")
