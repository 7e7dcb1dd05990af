"""`tableref history`"""

import io
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from firmware_host.cli import history_lines as lines
from firmware_host.cli.options import json_option, language_option, state_option
from firmware_host.cli.printing import say
from firmware_host.cli.spreadsheet import BYTE_ORDER_MARK, csv_line
from firmware_host.errors import UserError
from firmware_host.events import Record
from firmware_host.journal import store
from firmware_host.journal.copying import last_number_known
from firmware_host.journal.folder import journal_path
from firmware_host.journal.following import follow
from firmware_host.journal.period import Period
from firmware_host.journal.results import daily, results_in
from firmware_host.language import ENGLISH

_CONFLICTS = (
    ("--json", "--csv", "the output can have only one form"),
    ("--results", "--totals", "each prints a list of its own"),
    ("--follow", "--results", "only events can be followed"),
    ("--follow", "--totals", "only events can be followed"),
    ("--follow", "--until", "following has no last day"),
)
_DAYS_AGO = {"today": 0, "yesterday": 1}
_LOOK_MS = 100


def _day(ctx: click.Context, param: click.Parameter, given: str | None) -> date | None:
    if given is None:
        return None
    if given.lower() in _DAYS_AGO:
        return date.today() - timedelta(_DAYS_AGO[given.lower()])
    with suppress(ValueError):
        return datetime.strptime(given, "%Y-%m-%d").date()
    cure = f"Write the year, month and day, as in {date.today()}, or today or yesterday."
    raise UserError(f"--{param.name} {given!r}", "there is no such date", cure)


@click.command("history")
@state_option
@click.option("--sim", is_flag=True, help="The simulator's journal, even if there is a real one.")
@click.option("--results", is_flag=True, help="One line for each game or visit, the latest first.")
@click.option("--totals", is_flag=True, help="One line for each day on which somebody played.")
@click.option("--since", metavar="DAY", callback=_day, help="The first day to print.")
@click.option("--until", metavar="DAY", callback=_day, help="The last day to print.")
@click.option(
    "--follow", "following", is_flag=True, help="Go on to print each new event, until Ctrl-C."
)
@language_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
def command(
    state: Path | None,
    sim: bool,
    results: bool,
    totals: bool,
    since: date | None,
    until: date | None,
    following: bool,
    language: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Print the journal's events, results or totals. The table may be running.

    A DAY is a local date such as 2026-03-31, or today or yesterday.

    \b
      tableref history --follow --since today
      tableref history --totals --since 2026-03-01 --until 2026-03-31 --csv > march.csv
    """
    given = {"--json": as_json, "--csv": as_csv, "--results": results, "--totals": totals}
    given |= {"--follow": following, "--until": bool(until)}
    for one, other, why in _CONFLICTS:
        if given[one] and given[other]:
            raise UserError(f"{one} with {other}", why, "Leave one of them out.")
    if since and until and since > until:
        raise UserError(f"--since {since}", f"this is after --until {until}", "Swap the two days.")
    form: lines.Form = "json" if as_json else "csv" if as_csv else "text"
    paths = [journal_path(state, sim=each) for each in ((True,) if sim else (False, True))]
    path = paths[0]
    try:
        with _ending_quietly() if following else nullcontext():
            if not (found := _find(paths, wait=following)):
                cure = "Play a game first, or give the folder with --state."
                raise UserError(path.parent, "there is no journal here", cure)
            path = found
            history = _History(path, Period(since, until), form, language or ENGLISH, following)
            history.print(
                history.results if results else history.totals if totals else history.events
            )
    except BrokenPipeError:
        raise
    except store.UNREADABLE as error:
        cure = "Check that you may read it, and that its disk works."
        raise UserError(path, f"cannot be read ({error})", cure) from None


def _find(paths: list[Path], wait: bool) -> Path | None:
    """The first of these journals that exists. With `wait`, an empty folder will do for now."""
    if wait and paths[0].parent.is_dir() and not any(map(Path.exists, paths)):
        say(f"Waiting for a table to start its journal in {paths[0].parent}.", err=True)
        while not any(map(Path.exists, paths)):
            _wait()
    return next(filter(Path.exists, paths), None)


def _wait() -> None:
    """Sleep a little. Raises BrokenPipeError once nobody is reading what is printed."""
    closed = select.poll()
    closed.register(sys.stdout, select.POLLERR)
    if closed.poll(_LOOK_MS):
        raise BrokenPipeError


@contextmanager
def _ending_quietly() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, BrokenPipeError):
        # Or Python would complain as it exits, of a line that it could not flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@dataclass
class _History:
    path: Path
    period: Period
    form: lines.Form
    language: str
    following: bool
    losses: list[str] = field(default_factory=list)

    def print(self, listing: Callable[[], Iterator[str]]) -> None:
        """Print all that can be read, and say on stderr what could not."""
        printed = False
        for line in listing():
            print(line, flush=self.following)
            printed = True
        if self.losses and not printed and self.period == Period():
            cure = f"{self.losses[0]} Put back a copy, or start the table, which sets it aside."
            raise UserError(self.path, "it is damaged, and none of this can be read", cure)
        for loss in self.losses:
            say(f"{self.path} is damaged. {loss}", err=True)

    def events(self) -> Iterator[str]:
        self._head(lines.EVENT_COLUMNS)
        # This is read before the search, so that no event can fall between the two.
        end = last_number_known(self.path) if self.following and self.period.first else 0
        span = self.period.span(self.path) or range(end + 1, end + 1)
        events: Iterator[tuple[float, Record]]
        if self.following:
            events = follow(self.path, span.start - 1, _wait, self._lost)
        else:
            events = store.events(self.path, span.start - 1, span.stop - span.start, self._lost)
        playing = None
        with suppress(store.Damaged):  # Then the players are called by their seats.
            playing = next((each.setup for each in store.games(self.path, span.start + 1, 1)), None)
        return lines.event_lines(events, playing, self.period, self.form, self.language, self._lost)

    def results(self) -> Iterator[str]:
        self._head(lines.RESULT_COLUMNS)
        games = results_in(self.path, self.period, self._lost)
        return (lines.result_line(each, self.form, self.language) for each in games)

    def totals(self) -> Iterator[str]:
        self._head(lines.TOTAL_COLUMNS)
        days = daily(self.path, self.period, self._lost)
        if not days and not self.losses and self.form == "text":
            say(
                "Nobody played on those days."
                if self.period != Period()
                else "Nobody has played yet.",
                err=True,
            )
        return iter(lines.total_lines(days, self.form, self.language))

    def _head(self, columns: Iterable[str]) -> None:
        if self.form == "csv":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="replace")
            print(BYTE_ORDER_MARK + csv_line(columns), flush=True)

    def _lost(self, loss: str) -> None:
        if loss not in self.losses:
            self.losses.append(loss)
            if self.following:
                say(f"{self.path} is damaged. {loss}", err=True)
