"""What `tableref setup` asks, and the table that the answers make."""

from collections.abc import Collection
from dataclasses import replace as with_answers

import click
from msgspec.structs import replace

from firmware_host.cli.conversation import Conversation
from firmware_host.cli.setup_options import Answers, Millimetres
from firmware_host.errors import UserError
from firmware_host.games import all_games, find_game
from firmware_host.language import LANGUAGES
from firmware_host.setup import builds
from firmware_host.setup.placed import resized
from firmware_host.table import Table

TOPICS = {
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


def asked(given: Answers, topics: Collection[str], table: Table, talk: Conversation) -> Answers:
    """Ask what the options have left open. Enter keeps what the table has."""
    if "language" in topics and not given.language:
        language = talk.choose("Which language do the players speak?", LANGUAGES, table.spoken)
        given = with_answers(given, language=language)
    if "sizes" in topics and table.lake.sensor_pins:
        given = _sizes(given, table, talk)
    if "parts" in topics:
        given = _parts(given, table, talk)
    if "game" in topics:
        play = table.play
        game = talk.choose("Which game comes first?", tuple(all_games()), play.game)
        level = talk.pick("How much should the table do?", _LEVELS, play.level or "lights")
        count = click.prompt("\nHow many play?", play.player_count, type=click.IntRange(1, 4))
        given = with_answers(given, game=game, level=level, players=count)  # type: ignore[arg-type]
    return given


def asked_network(given: Answers, table: Table, first: bool) -> Answers:
    if given.network is not None:
        return given
    question = "\nOpen the page to your home network? Only a phone that scans its code gets in."
    return with_answers(given, network=click.confirm(question, first or table.web.needs_pairing))


def _sizes(given: Answers, table: Table, talk: Conversation) -> Answers:
    names = [name for name in _SIZES if name != "lake" or not table.lake.outline_mm]
    while open_names := [name for name in names if getattr(given, name) is None]:
        talk.tell("\nMeasure across these, in millimetres. Enter keeps the size in brackets.")
        sizes = {
            name: click.prompt(
                _SIZES[name].capitalize(),
                f"{getattr(table.lake, f'{name}_diameter_mm'):g}",
                type=Millimetres(),
            )
            for name in open_names
        }
        try:
            _with_sizes(table, answers := with_answers(given, **sizes))
        except UserError as error:
            talk.tell(str(error))
        else:
            return answers
    return given


def _parts(given: Answers, table: Table, talk: Conversation) -> Answers:
    lights, sensors = given.lights, given.sensors
    if not lights and (kind := builds.kind_of_lights(table.lights)):
        lights = talk.pick("What are the lights?", builds.LIGHTS, kind)
    if not sensors and (table.lake.zones.sensors or table.name == "drawer"):
        sensors = talk.pick("What watches the lake?", builds.SENSORS, builds.kind_of_sensors(table))
    encoder = given.encoder or talk.pick(
        "What counts the shell's turns?", builds.ENCODERS, builds.kind_of_encoder(table)
    )
    return with_answers(given, lights=lights, sensors=sensors, encoder=encoder)


def _with_sizes(table: Table, answers: Answers) -> Table:
    sizes = {f"{name}_diameter_mm": size for name in _SIZES if (size := getattr(answers, name))}
    lake = resized(table.lake, **sizes)
    smallest = min(lake.centre_diameter_mm, lake.turtle_diameter_mm)
    largest = max(lake.centre_diameter_mm, lake.turtle_diameter_mm)
    if sizes and largest >= 2 * lake.radius_mm:
        cause = f"at {2 * lake.radius_mm:g} mm, it has no room for {smallest:g} and {largest:g} mm"
        raise UserError("the lake", cause, "Give all three sizes in millimetres.")
    return replace(table, lake=lake)


def with_choices(table: Table, answers: Answers) -> Table:
    """The table with every answer but the pins and the network. It has not been checked."""
    table = _with_sizes(table, answers)
    if answers.lights:
        table = builds.with_lights(table, answers.lights)
    if answers.sensors:
        table = builds.with_sensors(table, answers.sensors)
    if answers.encoder:
        table = builds.with_encoder(table, answers.encoder)
    players = answers.players or table.play.players
    play = replace(
        table.play,
        game=find_game(answers.game).name if answers.game else table.play.game,
        level=answers.level or table.play.level,
        players=table.play.players if players == table.play.player_count else players,
    )
    return replace(table, language=answers.language or table.language, play=play)


def with_network(table: Table, wanted: bool | None) -> Table:
    web = table.web
    if wanted is None or wanted == (web.enabled and web.needs_pairing):
        return table
    if not wanted:
        return replace(table, web=replace(web, host="127.0.0.1", names=()))
    host = web.host if web.needs_pairing else "0.0.0.0"
    return replace(table, web=replace(web, enabled=True, host=host))
