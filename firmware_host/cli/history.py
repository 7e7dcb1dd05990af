"""`tableref history`"""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from firmware_host.cli.narrator import Narrator
from firmware_host.cli.options import json_option, language_option, state_option
from firmware_host.cli.printing import printable, say, shown
from firmware_host.daemon import store
from firmware_host.daemon.places import journal_path
from firmware_host.daemon.summary import summaries
from firmware_host.errors import UserError
from firmware_host.language import ENGLISH, PHRASES, listing


@click.command("history")
@state_option
@click.option("--sim", is_flag=True, help="The simulator's journal, even if there is a real one.")
@click.option("--results", is_flag=True, help="One line for each game, the latest first.")
@language_option
@json_option
def command(
    state: Path | None, sim: bool, results: bool, language: str | None, as_json: bool
) -> None:
    """Print the journal. The table may be running."""
    paths = [journal_path(state, sim=each) for each in ((True,) if sim else (False, True))]
    path = paths[0]
    try:
        path = next((each for each in paths if each.exists()), path)
        if not path.exists():
            cure = "Play a game first, or give the folder with --state."
            raise UserError(path.parent, "there is no journal here", cure)
        _print(path, partial(_results if results else _events, language or ENGLISH), as_json)
    except BrokenPipeError:
        raise
    except store.UNREADABLE as error:
        cure = "Check that you may read it, and that its disk works."
        raise UserError(path, f"cannot be read ({error})", cure) from None


def _print(
    path: Path, lines: Callable[[Path, bool, store.OnLoss], Iterator[str]], as_json: bool
) -> None:
    """Print all that can be read, and then say on stderr what could not."""
    losses: list[str] = []
    printed = False
    for line in lines(path, as_json, losses.append):
        print(line)
        printed = True
    if losses and not printed:
        cure = "Put back a copy, or start the table, which sets it aside."
        raise UserError(path, "it is damaged, and none of this can be read", f"{losses[0]} {cure}")
    for loss in losses:
        say(f"{path} is damaged. {loss}", err=True)


def _events(language: str, path: Path, as_json: bool, on_loss: store.OnLoss) -> Iterator[str]:
    narrator = Narrator(language)
    for wall, record in store.events(path, on_loss=on_loss):
        try:
            yield json.dumps(record) if as_json else f"{_when(wall)}  {narrator.say(record)}"
        except (LookupError, TypeError, ValueError):
            on_loss(f"Event {record['seq']} is garbled, and was left out.")


def _results(language: str, path: Path, as_json: bool, on_loss: store.OnLoss) -> Iterator[str]:
    for summary in summaries(path, on_loss=on_loss):
        past, setup, places = summary.game, summary.game.setup, summary.places
        names = setup.names
        if as_json:
            facts = {"game": setup.game, "level": setup.level, "names": names, "places": places}
            yield json.dumps({"seq": past.seq, "wall": past.wall} | facts)
        else:
            called = [player.called for player in setup.players]
            winner = called[places[0] - 1] if places else None
            result = PHRASES("line.won_by", who=winner) if winner else PHRASES("line.no_result")
            line = shown(PHRASES("labelled", who=listing(called), what=result), language)
            yield f"{_when(past.wall)}  {printable(setup.game)}  {line}"


def _when(wall: float) -> str:
    return f"{datetime.fromtimestamp(wall):%Y-%m-%d %H:%M:%S}"
