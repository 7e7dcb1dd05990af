"""The Pi's header while parts are being found: which pins may be listened to, and how."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from firmware_host.inputs import InputSource
from firmware_host.inputs.angle import read_angle
from firmware_host.inputs.keys import read_keys
from firmware_host.inputs.pin_backends import LGPIO_CONSUMER, open_inputs
from firmware_host.pi import ROOT, find_chip, find_model
from firmware_host.setup.bench import Bench, Builder, open_bench
from firmware_host.setup.boot_config import read_settings
from firmware_host.table.pins import I2C_PINS, SPI_PINS, UART_PINS, Pin, key_codes, number_of
from firmware_host.table.schema import Table


def reserved_pins(table: Table) -> set[Pin]:
    """The pins of the parts that cannot be searched for."""
    pins = {pin for _, pin in table.game_pins} | set(filter(None, [table.sound.buzzer]))
    if table.lights.has_strip:
        pins |= {*SPI_PINS} if table.lights.driver == "spi" else {table.lights.pin}
    return pins | {*I2C_PINS} if table.i2c_snail else pins


def free_pins(table: Table, root: Path = ROOT) -> list[Pin]:
    """The pins that a button, a sensor, an encoder or an LED could be on."""
    taken = reserved_pins(table)
    if read_settings(root, find_model(root)).get("enable_uart") == "1":
        taken |= {*UART_PINS} - table.inputs.keys()  # The builder may be logged in through them.
    chip = find_chip(table.pins.chip, root)
    pins = (Pin(f"GPIO{number}") for number in range(2, 28))
    # A pin that another tableref holds stays in, so that claiming it gives the cure.
    return [
        pin
        for pin in pins
        if pin not in taken and chip.holder(number_of(pin)) in (None, LGPIO_CONSUMER)
    ]


@contextmanager
def listen(
    table: Table, builder: Builder, pins: Sequence[Pin], root: Path = ROOT
) -> Iterator[Bench]:
    """Listen to these pins, to every key, and to the table's AS5600."""
    sources: list[InputSource] = [partial(read_keys, more=key_codes(), root=root)]
    if table.i2c_snail:
        sources.append(partial(read_angle, root=root))
    with (
        open_inputs(table, root, pins) as inputs,
        open_bench(table, inputs, builder, sources) as it,
    ):
        yield it
