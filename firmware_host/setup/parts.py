"""The parts of a table that have wires, by the names that a builder gives them."""

import re
from dataclasses import dataclass
from typing import Literal

from firmware_host.errors import UserError
from firmware_host.moves import BUTTONS
from firmware_host.setup.placed import places_of
from firmware_host.table.schema import SEGMENTS, Table

Kind = Literal["button", "gate", "beam", "zone", "snail", "led"]

GROUPS: dict[str, tuple[Kind, ...]] = {
    "all": ("button", "gate", "beam", "zone", "snail", "led"),
    "buttons": ("button",),
    "sensors": ("gate", "beam", "zone"),
    "shells": ("snail",),
    "leds": ("led",),
}
_NAMES: dict[Kind, tuple[str, str]] = {  # As an option names it, and as a sentence does.
    "button": ("{key}", "the {key} button"),
    "gate": ("{key}", "the {key} beam"),
    "beam": ("beam-{number}", "lake beam {number}"),
    "zone": ("{key}-{number}", "{key} sensor {number}"),
    "snail": ("{key}", "the {key} snail"),
    "led": ("{key}-led-{number}", "{key} LED {number}"),
}


@dataclass(frozen=True, order=True)
class Part:
    kind: Kind
    key: str = ""
    """The button, gate, zone, colour or row of LEDs."""
    number: int = 0

    @property
    def name(self) -> str:
        return _NAMES[self.kind][0].format(key=self.key, number=self.number)

    def __str__(self) -> str:
        return _NAMES[self.kind][1].format(key=self.key, number=self.number)


def part_named(name: str, table: Table) -> Part:
    """A part that the table has, or could be given. Case, spaces and hyphens do not matter.

    A beam that lies as drawn also answers to the name of the zone sensor whose place it has.
    """
    possible = _possible(table)
    beams = {
        Part("zone", *place): Part("beam", number=number)
        for number, place in enumerate(places_of(table.lake), 1)
    }
    for part in possible:
        if _letters(part.name) == _letters(name):
            return beams.get(part, part)
    firsts = ", ".join(part.name for part in possible if part.number <= 1)
    raise UserError(repr(name), "this table can have no such part", f"Parts go by: {firsts}.")


def _possible(table: Table) -> list[Part]:
    lake, numbers = table.lake, range(1, 27)
    zones = () if lake.beams and not places_of(lake) else ("centre", "edge")
    rows = dict.fromkeys((*table.lights.leds, *SEGMENTS)) if table.lights.led_pins else {}
    return [
        *(Part("button", button) for button in BUTTONS),
        Part("gate", "river"),
        Part("gate", "finish"),
        *(Part("beam", number=n + 1) for n in range(len(lake.beams))),
        *(Part("zone", zone, n) for zone in zones for n in numbers),
        *(Part("snail", colour) for colour in table.colours),
        *(Part("led", row, n) for row in rows if row != "gap" for n in numbers),
    ]


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower()).replace("center", "centre")
