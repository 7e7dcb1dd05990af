"""`tableref setup`"""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from firmware_host.cli import setup_questions as questions
from firmware_host.cli.conversation import Conversation, show_changes
from firmware_host.cli.install import require_a_pi_and_root, root_option
from firmware_host.cli.printing import say
from firmware_host.cli.setup_finish import finish, warn_of_taken_pins
from firmware_host.cli.setup_options import Answers, answer_options, apply_pins
from firmware_host.errors import UserError
from firmware_host.setup import header, install
from firmware_host.setup.builds import BUILDS
from firmware_host.setup.install import Run, Step, Write, carry_out
from firmware_host.setup.merge import with_build, with_file
from firmware_host.setup.parts import GROUPS, Part, part_named
from firmware_host.setup.placed import places_of
from firmware_host.setup.rewrite import rewritten
from firmware_host.setup.search import Search
from firmware_host.setup.wires import Wires, rewired, wires_of
from firmware_host.table import Table, TableFile, parse_table, read_table_text
from firmware_host.table.pins import node_of
from firmware_host.workshop.lake.zone_plan import places

_FIRST_TOPICS = ("language", "sizes", "pins", "network")


@dataclass(frozen=True)
class _Start:
    """The table file that the answers are applied to."""

    text: str
    table: Table
    installed: bool = False
    record: Sequence[Step] = ()
    """The steps that note which file the table came from."""


@click.command("setup")
@answer_options
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. What is not given stays as it is.")
@click.option("--reboot/--no-reboot", default=None, help="Restart the Pi at the end, if need be.")
@root_option
def command(root: Path, yes: bool, reboot: bool | None, **given: Any) -> None:
    """Take a new Pi to its first game, or change one thing about its table.

    It asks a few questions, finds each wire as you work its part, and installs the service. Run it
    with sudo. Once there is a table, it changes only what its options name, or asks what to change.
    """
    answers, talk = Answers(**given), Conversation()
    if answers.build and answers.table_path:
        raise click.UsageError("Give either --build or --table.")
    if root == install.SYSTEM:
        require_a_pi_and_root()
    try:
        with ExitStack() as on_failure:
            start, table = _interview(answers, root, yes, talk, on_failure)
            text = rewritten(start.text, start.table, table)
            file = _checked(text, root / install.TABLE_FILE)
            if start.installed and text != start.text:
                say("The table file changes like this:")
                show_changes(start.text, text)
            if not start.installed or table.lake.beams != start.table.lake.beams:
                _say_where_the_beams_go(table)
            finish(file, text, start.record, root, yes, reboot)
            on_failure.pop_all()
    except click.Abort:
        say(err=True)
        cure = "Run it again, or give the answers as options with --yes."
        raise UserError("setup", "it was stopped, and has changed nothing", cure) from None


def _interview(
    answers: Answers, root: Path, yes: bool, talk: Conversation, on_failure: ExitStack
) -> tuple[_Start, Table]:
    first = not (root / install.TABLE_FILE).exists()
    topics: set[str] = set(_FIRST_TOPICS) if first and not yes else set()
    if not first and not yes and answers == Answers():
        topics = {talk.pick("What would you like to change?", questions.TOPICS, "nothing")}
    if ("build" in topics or first) and not (answers.build or answers.table_path):
        build = "drawer" if yes else talk.pick("Which table have you built?", BUILDS, "drawer")
        answers = replace(answers, build=build)
    start = _start(answers, root)
    if not start.installed and not yes:
        topics |= {"pins", "parts"} if answers.build == "drawer" else {"pins"}

    answers = questions.asked(answers, topics, start.table, talk)
    table = questions.with_choices(start.table, answers)
    wires = wires_of(table)
    placed = apply_pins(answers, table, wires)
    find = answers.find
    if not find and not yes and root == install.SYSTEM:
        find = ("all",) if "pins" in topics else _new_parts(start.table, table)
    if wanted := [part for part in _parts_named(find, table, wires) if part not in placed]:
        warn_of_taken_pins(table, root)  # A part on such a pin cannot be found.
        _borrow_the_pins(root, on_failure)
        search = Search(table, wires, wanted, talk, placed)
        search.run(header.free_pins(table), partial(header.listen, table, talk), "all" in find)
    if "network" in topics:
        answers = questions.asked_network(answers, table, first)
    return start, questions.with_network(rewired(table, wires), answers.network)


def _start(answers: Answers, root: Path) -> _Start:
    path, source = root / install.TABLE_FILE, answers.table_path
    if source:
        given = read_table_text(source)
        parse_table(given, str(source))
    text = ""
    try:
        text = read_table_text(path)
        old = parse_table(text, str(path))
    except UserError as error:
        if not (answers.build or source):  # Only these may take the place of a broken file.
            raise
        if path.exists():
            _warn(f"{error.place}: {error.cause}. Only what can be read of this file is kept.")
    else:
        if not source and answers.build in (None, old.name):
            return _Start(text, old, installed=True)
    if source:
        last, heading = _last_given(root), f"# Last given to setup: {source.resolve().as_uri()}\n"
        merged = with_file(given, text, last.removeprefix(heading), last.startswith(heading))
        record: list[Step] = [Write(root / install.GIVEN_FILE, (heading + given).encode(), 0o600)]
    else:
        merged, record = with_build(str(answers.build), text), install.forget_given(root)
    if merged.kept:
        say(f"These stay as they are in {path}: {', '.join(merged.kept)}.")
    if merged.lost:
        _warn(f"these do not suit the new table, and are left out: {', '.join(merged.lost)}.")
    return _Start(merged.text, parse_table(merged.text), record=record)


def _last_given(root: Path) -> str:
    with suppress(UserError):
        return read_table_text(root / install.GIVEN_FILE)
    return ""


def _warn(text: str) -> None:
    say(text, label="warning: ", colour="yellow")


def _new_parts(old: Table, new: Table) -> tuple[str, ...]:
    """The parts that other lights, sensors or encoders bring with them, or push off their pins."""
    before, after = wires_of(old), wires_of(new)
    brought = {part: wire for part, wire in after.items() if before.get(part) != wire}
    needed = header.reserved_pins(new) - header.reserved_pins(old)
    pushed = [part for part, wire in after.items() if needed.intersection(wire.pins)]
    return tuple(part.name for part in (*pushed, *brought))


def _parts_named(names: Collection[str], table: Table, wires: Wires) -> list[Part]:
    """A group leaves out the parts on nodes, whose pins only the doctor can test."""
    on_pi = [part for part, wire in wires.items() if not node_of(wire.pins[0])]
    parts: list[Part] = []
    for name in map(str.lower, names):
        if name in GROUPS:
            parts += [part for part in on_pi if part.kind in GROUPS[name]]
        elif name != "none":
            parts.append(part_named(name, table))
    return list(dict.fromkeys(parts))


def _borrow_the_pins(root: Path, on_failure: ExitStack) -> None:
    if root == install.SYSTEM and (root / install.SERVICE_UNIT).exists():
        say("The table is stopped while its pins are found.")
        carry_out(Run("systemctl stop tableref.service"))
        on_failure.callback(carry_out, Run("systemctl start --no-block tableref.service"))


def _say_where_the_beams_go(table: Table) -> None:
    if places_of(table.lake):
        say()
        say("Check that the beams lie here, measuring from the middle of the dark centre:")
        for place in places(table.lake):
            say(f"  {place}")


def _checked(text: str, path: Path) -> TableFile:
    try:
        return TableFile(text, str(path))
    except UserError as error:
        cure = f"{error.cure} Nothing has been changed. --pin and --find move a part."
        raise UserError("the new table", error.cause, cure) from None
