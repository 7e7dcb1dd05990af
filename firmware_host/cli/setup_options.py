"""The options of `tableref setup`: one for each thing that it would otherwise ask."""

from dataclasses import dataclass, replace
from pathlib import Path

import click

from firmware_host.cli.options import (
    Players,
    game_options,
    language_option,
    table_file_option,
    together,
)
from firmware_host.errors import UserError
from firmware_host.setup.builds import BUILDS, ENCODERS, LIGHTS, SENSORS
from firmware_host.setup.parts import Part, part_named
from firmware_host.setup.wires import Wire, Wires
from firmware_host.table.pins import parse_pin
from firmware_host.table.schema import Level, Table


@dataclass(frozen=True)
class Answers:
    """Whatever is None or empty was not given."""

    build: str | None = None
    table_path: Path | None = None
    language: str | None = None
    lake: float | None = None
    centre: float | None = None
    turtle: float | None = None
    lights: str | None = None
    sensors: str | None = None
    encoder: str | None = None
    pins: tuple[str, ...] = ()
    counts: tuple[str, ...] = ()
    active_high: tuple[str, ...] = ()
    find: tuple[str, ...] = ()
    game: str | None = None
    players: Players | None = None
    level: Level | None = None
    network: bool | None = None


class Millimetres(click.ParamType):  # type: ignore[type-arg]
    name = "MM"

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            size = float(str(value).lower().removesuffix("mm").replace(",", "."))
        except ValueError:
            size = 0
        if not 1 <= size <= 1000:
            self.fail(f"{value!r} is not a size from 1 to 1000 millimetres.", param, ctx)
        return size


def _one_of(choices: dict[str, str]) -> click.Choice[str]:
    return click.Choice(list(choices), case_sensitive=False)


answer_options = together(
    click.option("--build", type=_one_of(BUILDS), help="The shipped build to start from."),
    table_file_option("Or a table file of your own."),
    language_option,
    click.option("--lake", type=Millimetres(), help="Across the whole blue lake."),
    click.option("--centre", type=Millimetres(), help="Across its dark centre."),
    click.option("--turtle", type=Millimetres(), help="Across the turtle."),
    click.option("--lights", type=_one_of(LIGHTS), help="What the lights are."),
    click.option("--sensors", type=_one_of(SENSORS), help="What watches the lake."),
    click.option("--encoder", type=_one_of(ENCODERS), help="What counts the shell's turns."),
    click.option(
        "--pin",
        "pins",
        multiple=True,
        metavar="PART=PIN",
        help="Such as pass=GPIO17, undo=KEY_U, red=GPIO23,GPIO24, zone-led-1=16 or edge-2=none.",
    ),
    click.option(
        "--counts",
        multiple=True,
        metavar="COLOUR=N",
        help="A shell's counts in a turn. Negative if it counts backwards.",
    ),
    click.option("--active-high", multiple=True, metavar="PART", help="One that rests low."),
    click.option(
        "--find",
        multiple=True,
        metavar="PART",
        help="Find its pin by working it. Or: all, buttons, sensors, shells, leds, none.",
    ),
    game_options,
    click.option(
        "--network/--no-network",
        default=None,
        help="Open the page to the home network, behind its token.",
    ),
)


def apply_pins(answers: Answers, table: Table, wires: Wires) -> set[Part]:
    """Change `wires` as --pin, --counts and --active-high say. Returns the parts in --pin."""
    placed = set()
    for given in answers.pins:
        part, value = _setting("--pin", given, table)
        placed.add(part)
        if value.lower() == "none":
            wires.pop(part, None)
        else:
            wires[part] = _moved(wires.get(part, Wire(())), part, given, value)
    for given in answers.counts:
        part, value = _setting("--counts", given, table)
        number = value.removeprefix("-")
        if part.kind != "snail" or not (number.isdecimal() and 4 <= float(number) <= 1e6):
            cure = "Give a snail's colour and at least 4 counts, as in red=80."
            raise UserError(f"--counts {given}", "this is not a shell's count", cure)
        wires[part] = replace(_wire("--counts", part, wires), counts=int(value))
    for part in (part_named(name, table) for name in answers.active_high):
        wires[part] = replace(_wire("--active-high", part, wires), active_high=True)
    return placed


def _setting(flag: str, given: str, table: Table) -> tuple[Part, str]:
    name, equals, value = given.partition("=")
    if not equals:
        raise UserError(f"{flag} {given}", "it has no `=`", "Give the part, `=`, and its value.")
    return part_named(name, table), value.strip()


def _moved(wire: Wire, part: Part, given: str, value: str) -> Wire:
    two = part.kind == "snail"
    cure = f"Write it as {part.name}={'GPIO23,GPIO24' if two else 'GPIO17'}, or {part.name}=none."
    try:
        pins = tuple(map(parse_pin, value.split(",")))
    except ValueError as error:
        raise UserError(f"--pin {given}", str(error), cure) from None
    if len(pins) != 1 + two:
        raise UserError(f"--pin {given}", f"{part} has {'two pins' if two else 'one pin'}", cure)
    return replace(wire, pins=pins)


def _wire(flag: str, part: Part, wires: Wires) -> Wire:
    if part not in wires:
        raise UserError(flag, f"{part} has no pin", f"Add --pin {part.name}=PIN.")
    return wires[part]
