"""Moves pins in a table file's text. Only tests/plugins/test_interface.py calls this."""

from dataclasses import replace
from typing import NamedTuple

from firmware_host.setup.wires import rewired, wires_of
from firmware_host.table.editing import rewritten
from firmware_host.table.pins import Pin
from firmware_host.table.schema import Table


class Corrections(NamedTuple):
    found_on: dict[Pin, Pin]


def correct(text: str, table: Table, corrections: Corrections) -> str:
    wires = {
        part: replace(wire, pins=tuple(corrections.found_on.get(pin, pin) for pin in wire.pins))
        for part, wire in wires_of(table).items()
    }
    return rewritten(text, table, rewired(table, wires))
