"""What the guided test would change in the table file, and how to change only that."""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from firmware_host.errors import UserError
from firmware_host.setup.install import Replace
from firmware_host.table.editing import child, get, listed, put, put_at
from firmware_host.table.loading import parse_table
from firmware_host.table.problems import KeyPath
from firmware_host.table.schema import Table

CORRECTABLE = "The table file can be corrected at the end of this test."

_Section = MutableMapping[str, Any]


@dataclass
class Corrections:
    found_on: dict[str, str] = field(default_factory=dict)
    """For each part that answered: the pin that the file gives it, and the pin that it is on."""
    rest_levels: dict[str, int] = field(default_factory=dict)
    """Of the pins that a button or beam answered on."""
    snails: dict[str, dict[str, int | bool]] = field(default_factory=dict)
    """New values for a snail's keys, by colour."""
    order: str | None = None

    def new_pins(self) -> dict[str, str]:
        """A part that lost its pin, and did not answer itself, takes the one that was left free."""
        moves = dict(self.found_on)
        taken = set(moves.values())
        for freed in [pin for pin in moves if pin not in taken]:
            displaced = freed
            while displaced in moves:
                displaced = moves[displaced]
            moves[displaced] = freed
        return moves


def correct(text: str, table: Table, corrections: Corrections) -> str:
    """The file's text with the corrections made. Comments and layout stay as they are."""
    document = tomlkit.parse(text)
    moves = corrections.new_pins()
    for section, key, pin in _pin_keys(document, table):
        if moves.get(pin, pin) != pin:
            put(section, key, moves[pin])
    for at, pin in (*table.game_pins, *_listed_pins(table)):
        if moves.get(pin, pin) != pin:
            put_at(document, at, moves[pin])

    rest = {moves.get(pin, pin): table.idle_level(pin) for pin in table.switches}
    active_high = [pin for pin, level in (rest | corrections.rest_levels).items() if level == 0]
    if set(active_high) != set(table.pins.active_high):
        put(child(document, "pins"), "active_high", active_high)
    for section, snail in zip(_snails(document), table.race.snails, strict=True):
        for key, value in corrections.snails.get(snail.colour, {}).items():
            put(section, key, value)
    if corrections.order:
        put(child(document, "lights"), "order", corrections.order)

    corrected = tomlkit.dumps(document)
    parse_table(corrected, "the corrected table file")
    return corrected


def save(path: Path, text: str) -> Path:
    """Write the corrected file, and give the path of a copy of the old one."""
    step = Replace(path, text.encode())
    backup = step.backup
    try:
        step.do()
    except OSError as error:
        cure = "Make the changes above by hand, or run the test again with sudo."
        raise UserError(path, f"it cannot be written ({error.strerror})", cure) from error
    return backup


def _pin_keys(document: _Section, table: Table) -> Iterator[tuple[_Section, str, str]]:
    """Each place where the file names an input's pin, with that pin in its standard spelling."""
    panel, lake, race = (get(document, name) for name in ("panel", "lake", "race"))
    places: list[tuple[_Section, str, str | None]] = [
        (lake, "river", table.lake.river),
        (race, "finish", table.race.finish),
    ]
    buttons = zip(panel, table.panel.values(), strict=True)
    places += [(panel, key, pin) for key, pin in buttons]
    beams = zip(listed(lake, "beams"), table.lake.beams, strict=True)
    places += [(section, "pin", beam.pin) for section, beam in beams]
    for section, snail in zip(_snails(document), table.race.snails, strict=True):
        places += [(section, key, getattr(snail, key)) for key in ("a", "b", "sda", "scl")]
    return ((section, key, pin) for section, key, pin in places if pin)


def _listed_pins(table: Table) -> list[tuple[KeyPath, str]]:
    """The pins of the zones' sensors and of plain LEDs, which the file gives in lists."""
    zones = table.lake.zones
    lists = {("lake", "zones", "centre"): zones.centre, ("lake", "zones", "edge"): zones.edge}
    lists |= {("lights", "leds", name): pins for name, pins in table.lights.leds.items()}
    return [((*at, index), pin) for at, pins in lists.items() for index, pin in enumerate(pins)]


def _snails(document: _Section) -> list[_Section]:
    return listed(get(document, "race"), "snails")
