"""The parts that can count a shell's turns: how each is labelled, wired and bought."""

from typing import NamedTuple

from firmware_host.table.schema import Snail

_MAGNET = "6 x 2.5 mm magnet, magnetised across its diameter"


class Encoder(NamedTuple):
    name: str
    signals: tuple[str, str]
    """What the part calls the snail's two pins."""
    supply: str
    grounded: tuple[str, ...]
    """Its ground, and then any pin that must be tied to it."""
    note: str
    to_buy: tuple[str, ...]


def encoder_of(snail: Snail) -> Encoder:
    if snail.sda:
        board = "AS5600 angle sensor board, 23 mm square, with its own I²C pull-ups"
        note = "" if snail.node else "The Pi's I²C must be turned on."
        return Encoder("AS5600", ("SDA", "SCL"), "VCC", ("GND", "DIR"), note, (board, _MAGNET))
    if snail.encoder == "mt6701":
        board = "MT6701 encoder board, 23 mm square, with its MODE pin brought out"
        note = f"Set it to {snail.counts_per_turn / 4:g} pulses a turn."
        signals = ("A (or SDA)", "B (or SCL)")
        return Encoder("MT6701", signals, "VCC", ("GND", "MODE"), note, (board, _MAGNET))
    if snail.encoder == "ky-040":
        # Its detents are stiff. A similar encoder, Bourns's PEC11R, needs 30 to 90 gf·cm, which is
        # more grip than a card snail's weight gives, and is rated for one turn a second.
        board = "KY-040 rotary encoder module, with its nut and knob"
        return Encoder("KY-040", ("CLK", "DT"), "+", ("GND",), "Leave SW free.", (board,))
    part = "Quadrature encoder, with bare contacts or for 3.3 V"
    note = "One with bare contacts has no VCC, and its middle leg is usually GND."
    return Encoder("encoder", ("A", "B"), "VCC", ("GND",), note, (part,))
