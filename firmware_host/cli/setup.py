"""`tableref setup`: asks what its options leave open, and says what it does."""

from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, cast

import click

from firmware_host.cli.check import report_on
from firmware_host.cli.conversation import Conversation, choose, pick, show_changes
from firmware_host.cli.install import conclude, perform, root_option
from firmware_host.cli.options import Millimetres, game_options, language_option, table_file_option
from firmware_host.cli.pair import show_code
from firmware_host.cli.printing import say
from firmware_host.errors import UserError
from firmware_host.games import all_games
from firmware_host.language import LANGUAGES
from firmware_host.setup import builds, install
from firmware_host.setup.boot_config import block_for, config_path
from firmware_host.setup.builds import BUILDS, ENCODERS, LIGHTS, SENSORS
from firmware_host.setup.draft import Answers, Draft, service_stopped, with_sizes
from firmware_host.table.schema import Level, Table
from firmware_host.table.services import Web
from firmware_host.web.addresses import addresses
from firmware_host.web.tokens import tokens_in
from firmware_host.workshop.lake.zone_plan import places

_TOPICS = {
    "pins": "find the buttons, sensors, shells and LEDs again",
    "parts": "other lights, sensors or encoders",
    "game": "the first game, its level and the number of players",
    "language": "what the players hear and read",
    "sizes": "the lake, its centre and the turtle",
    "network": "whether phones can open the page",
    "build": "start again from another build",
    "nothing": "only bring the service up to date",
}
_SIZES = {"lake": "the whole blue lake", "centre": "its dark centre", "turtle": "the turtle"}
_LEVELS = {"lights": "show results and pass turns", "referee": "also keep the score"}
_FIRST_TOPICS = ("language", "sizes", "pins", "network")


def _one_of(choices: dict[str, str]) -> click.Choice[str]:
    return click.Choice(list(choices), case_sensitive=False)


@click.command("setup")
@click.option("--build", type=_one_of(BUILDS), help="The shipped build to start from.")
@table_file_option("Or a table file of your own.")
@language_option
@click.option("--lake", type=Millimetres(), help="Across the whole blue lake.")
@click.option("--centre", type=Millimetres(), help="Across its dark centre.")
@click.option("--turtle", type=Millimetres(), help="Across the turtle.")
@click.option("--lights", type=_one_of(LIGHTS), help="What the lights are.")
@click.option("--sensors", type=_one_of(SENSORS), help="What watches the lake.")
@click.option("--encoder", type=_one_of(ENCODERS), help="What counts the shell's turns.")
@click.option(
    "--pin",
    "pins",
    multiple=True,
    metavar="PART=PIN",
    help="Such as pass=GPIO17, undo=KEY_U, red=GPIO23,GPIO24, zone-led-1=16 or edge-2=none.",
)
@click.option(
    "--counts",
    multiple=True,
    metavar="COLOUR=N",
    help="A shell's counts in a turn. Negative if it counts backwards.",
)
@click.option("--active-high", multiple=True, metavar="PART", help="One that rests low.")
@click.option(
    "--find",
    multiple=True,
    metavar="PART",
    help="Find its pin by working it. Or: all, buttons, sensors, shells, leds, none.",
)
@game_options
@click.option(
    "--network/--no-network",
    default=None,
    help="Open the page to the home network, behind its token.",
)
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. What is not given stays as it is.")
@click.option("--reboot/--no-reboot", default=None, help="Restart the Pi at the end, if need be.")
@root_option
def command(root: Path, yes: bool, reboot: bool | None, **given: Any) -> None:
    """Take a new Pi to its first game, or change one thing about its table.

    It asks a few questions, finds each wire as you work its part, and installs the service. Run it
    with sudo. Once there is a table, it changes only what its options name, or asks what to change.
    """
    answers = Answers(**given)
    if answers.build and answers.table_path:
        raise click.UsageError("Give either --build or --table.")
    if root == install.SYSTEM:
        install.require_a_pi_and_root()
    try:
        with ExitStack() as stack:
            draft = _interview(answers, root, yes, stack)
            _describe(draft)
            _finish(draft, yes, reboot)
    except click.Abort:
        say(err=True)
        cure = "Run it again, or give the answers as options with --yes."
        raise UserError("setup", "it was stopped, and has changed nothing", cure) from None


def _interview(answers: Answers, root: Path, yes: bool, stack: ExitStack) -> Draft:
    first, here = not (root / install.TABLE_FILE).exists(), root == install.SYSTEM
    topics: set[str] = set(_FIRST_TOPICS) if first and not yes else set()
    if not first and not yes and answers == Answers():
        topics = {pick("What would you like to change?", _TOPICS, "nothing")}
    if ("build" in topics or first) and not (answers.build or answers.table_path):
        answers.build = "drawer" if yes else pick("Which table have you built?", BUILDS, "drawer")
    draft = _start(root, answers)
    if not draft.is_installed and not yes:
        topics |= {"pins", "parts"} if answers.build == "drawer" else {"pins"}
    _ask(answers, topics, draft.start)
    draft.choose(answers)

    find: Collection[str] = answers.find
    if not find and not yes and here:
        find = ["all"] if "pins" in topics else draft.new_parts()
    if wanted := draft.to_find(find):
        _warn(*draft.clashes())  # A part on such a pin cannot be found.
        if here and (root / install.SERVICE_UNIT).exists():
            say("The table is stopped while its pins are found.")
            stack.enter_context(service_stopped())
        draft.find(wanted, Conversation(), offer_more="all" in find)
    if "network" in topics and answers.network is None:
        question = "\nOpen the page to your home network? Only a phone that scans its code gets in."
        answers.network = click.confirm(question, first or draft.start.web.needs_pairing)
    if answers.network is not None:
        draft.set_network(answers.network)
    return draft


def _start(root: Path, answers: Answers) -> Draft:
    draft = Draft(root, answers.build, answers.table_path)
    if error := draft.unreadable:
        _warn(f"{error.place}: {error.cause}. Only what can be read of this file is kept.")
    if draft.kept:
        say(f"These stay as they are in {draft.path}: {', '.join(draft.kept)}.")
    if draft.lost:
        _warn(f"these do not suit the new table, and are left out: {', '.join(draft.lost)}.")
    return draft


def _ask(answers: Answers, topics: Collection[str], table: Table) -> None:
    """Fill in what the options have left open. Enter keeps what the table has."""
    if "language" in topics and not answers.language:
        answers.language = choose("Which language do the players speak?", LANGUAGES, table.spoken)
    if "sizes" in topics and table.lake.sensor_pins:
        _ask_sizes(answers, table)
    if "parts" in topics:
        if not answers.lights and (kind := builds.kind_of_lights(table.lights)):
            answers.lights = pick("What are the lights?", LIGHTS, kind)
        if not answers.sensors and (table.lake.zones.sensors or table.name == "drawer"):
            answers.sensors = pick("What watches the lake?", SENSORS, builds.kind_of_sensors(table))
        if not answers.encoder:
            kind = builds.kind_of_encoder(table)
            answers.encoder = pick("What counts the shell's turns?", ENCODERS, kind)
    if "game" in topics:
        play, up_to_four = table.play, click.IntRange(1, 4)
        answers.game = choose("Which game comes first?", tuple(all_games()), play.game)
        level = pick("How much should the table do?", _LEVELS, play.level or "lights")
        answers.level = cast(Level, level)
        answers.players = click.prompt("\nHow many play?", play.player_count, type=up_to_four)


def _ask_sizes(answers: Answers, table: Table) -> None:
    names = [name for name in _SIZES if name != "lake" or not table.lake.outline_mm]
    names = [name for name in names if getattr(answers, name) is None]
    while names:
        say()
        say("Measure across these, in millimetres. Enter keeps the size in brackets.")
        for name in names:
            now = f"{getattr(table.lake, f'{name}_diameter_mm'):g}"
            setattr(answers, name, click.prompt(_SIZES[name].capitalize(), now, type=Millimetres()))
        try:
            with_sizes(table, answers)
        except UserError as error:
            say(str(error))
        else:
            return


def _describe(draft: Draft) -> None:
    file, lake = draft.checked(), draft.table.lake
    if draft.is_installed and draft.text != draft.start_text:
        say("The table file changes like this:")
        show_changes(draft.start_text, draft.text)
    if builds.places_of(lake) and not (draft.is_installed and lake.beams == draft.start.lake.beams):
        say()
        say("Check that the beams lie here, measuring from the middle of the dark centre:")
        for place in places(lake):
            say(f"  {place}")
    say()
    report_on(file)


def _finish(draft: Draft, yes: bool, reboot: bool | None) -> None:
    """Install the table. Nothing is written until the last question has been answered."""
    root, web = draft.root, draft.table.web
    config = _agreed_boot_config(draft, yes)
    must_restart = config is not None and root == install.SYSTEM
    if must_restart and reboot is None and not yes:
        reboot = click.confirm("The Pi must restart for that. Restart it at the end?", True)

    say()
    tokens = None
    if web.enabled and web.needs_pairing and web.port:
        # Before the service starts, or it would be making its own at the same moment.
        install.make_folder(root / install.STATE_FOLDER).take()
        tokens = tokens_in(root / install.STATE_FOLDER)
    perform(draft.steps(config))
    conclude(root)
    if must_restart:
        say("The Pi will now restart." if reboot else "To finish, run `sudo reboot`.")
    say()
    if tokens:
        show_code(tokens, "play", _addresses(web, root))
    else:
        say("To open the page on a phone, run `sudo tableref setup --network`.")
    if must_restart and reboot:
        install.run("systemctl reboot").take()


def _agreed_boot_config(draft: Draft, yes: bool) -> str | None:
    """The new text of config.txt, if it needs one and the owner agrees."""
    path = config_path(draft.root)
    if not (change := draft.boot_change()):
        if block := block_for(draft.table):
            _warn(f"{path} is not there. Add these to it:")
            show_changes("", block)
        return None
    old, new = change
    if new != old:
        say()
        say(f"{path} needs this change. The old file is kept as a backup.")
        show_changes(old, new)
        if not (yes or click.confirm("Make it?", True)):
            say("It is left as it is. `sudo tableref doctor` says what will not work.")
            new = old
    _warn(*draft.clashes(new))
    return None if new == old else new


def _addresses(web: Web, root: Path) -> list[str]:
    if root == install.SYSTEM:
        return addresses(web, web.port)
    name = "raspberrypi"
    with suppress(OSError):
        name = (root / "etc/hostname").read_text(errors="replace").strip() or name
    return [f"http://{host}:{web.port}/" for host in (*web.names, f"{name}.local")]


def _warn(*warnings: object) -> None:
    for warning in warnings:
        say(str(warning), label="warning: ", colour="yellow")
