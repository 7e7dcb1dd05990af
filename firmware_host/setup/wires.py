"""Where each part is plugged in, apart from how a table file arranges that."""

from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from firmware_host.moves import Button
from firmware_host.setup.parts import Kind, Part
from firmware_host.setup.placed import placed_beams, places_of
from firmware_host.table.lake import Beam, Lake, Zones
from firmware_host.table.pins import Pin
from firmware_host.table.schema import Lights, Snail, Table


@dataclass(frozen=True)
class Wire:
    pins: tuple[Pin, ...]
    active_high: bool = False
    pull_down: bool = False
    counts: int = 0
    """A shell's counts in one turn forwards, which are negative if it counts backwards."""


Wires = dict[Part, Wire]


def wires_of(table: Table) -> Wires:
    lake = table.lake
    zones = {"centre": lake.zones.centre, "edge": lake.zones.edge}
    leds = table.lights.leds if table.lights.led_pins else {}

    def wire(*pins: Pin, counts: int = 0) -> Wire:
        high, down = pins[0] in table.pins.active_high, pins[0] in table.pins.pull_down
        return Wire(pins, high, down, counts)

    def numbered(kind: Kind, lists: dict[str, tuple[Pin, ...]]) -> Wires:
        return {
            Part(kind, key, number): wire(pin)
            for key, pins in lists.items()
            for number, pin in enumerate(pins, 1)
        }

    gates = {"river": lake.river, "finish": table.race.finish}
    return {
        **{Part("button", button): wire(pin) for button, pin in table.panel.items()},
        **{Part("gate", gate): wire(pin) for gate, pin in gates.items() if pin},
        **numbered("beam", {"": tuple(beam.pin for beam in lake.beams)}),
        **numbered("zone", zones),
        **{
            Part("snail", it.colour): wire(*it.pins, counts=_signed_counts(it))
            for it in table.race.snails
            if it.pins
        },
        **numbered("led", leds),
    }


def rewired(table: Table, wires: Wires) -> Table:
    """The table with just these parts. It has not been checked."""

    def pin_of(part: Part) -> Pin | None:
        return wires[part].pins[0] if part in wires else None

    def lists(kind: Kind) -> dict[str, tuple[Pin, ...]]:
        keys = (part.key for part in wires if part.kind == kind)
        return {
            key: tuple(wires[p].pins[0] for p in sorted(wires) if (p.kind, p.key) == (kind, key))
            for key in keys
        }

    beams = ((it, pin_of(Part("beam", number=n))) for n, it in enumerate(table.lake.beams, 1))
    lake = replace(
        table.lake,
        river=pin_of(Part("gate", "river")),
        beams=tuple(replace(beam, pin=pin) for beam, pin in beams if pin),
        zones=Zones(**lists("zone")),
    )
    if table.lake.beams and lake.zones.sensors:
        lake = replace(lake, beams=_with_more_beams(table.lake, wires), zones=Zones())
    lights = table.lights
    if lights.led_pins and (leds := lists("led")) != lights.leds:
        lights = Lights("gpio", leds=leds) if leds else Lights("none")
    return replace(
        _with_levels(table, wires),
        panel={cast(Button, key): pins[0] for key, pins in lists("button").items()},
        lake=lake,
        race=replace(
            table.race, finish=pin_of(Part("gate", "finish")), snails=_snails(table, wires)
        ),
        lights=lights,
    )


def _with_more_beams(lake: Lake, wires: Wires) -> tuple[Beam, ...]:
    """Lay out again a lake of placed beams, to which `wires` add some by their zones' names."""
    parts = {place: Part("beam", number=n) for n, place in enumerate(places_of(lake), 1)}
    parts |= {(part.key, part.number): part for part in wires if part.kind == "zone"}
    pins = {place: wires[part].pins[0] for place, part in sorted(parts.items()) if part in wires}
    return placed_beams(lake, pins)


def _with_levels(table: Table, wires: Wires) -> Table:
    """The pins of games' own sensors keep their levels."""
    theirs = {pin for _, pin in table.game_pins}

    def updated(listed: tuple[Pin, ...], wanted: list[Pin]) -> tuple[Pin, ...]:
        kept = [pin for pin in listed if pin in theirs or pin in wanted]
        return tuple(dict.fromkeys(kept + wanted))

    high = [pin for wire in wires.values() if wire.active_high for pin in wire.pins]
    down = [pin for wire in wires.values() if wire.pull_down for pin in wire.pins]
    pins = table.pins
    high_now, down_now = updated(pins.active_high, high), updated(pins.pull_down, down)
    return replace(table, pins=replace(pins, active_high=high_now, pull_down=down_now))


def _snails(table: Table, wires: Wires) -> tuple[Snail, ...]:
    """A snail is listed even without an encoder if a later one has one, since order is colour."""
    listed = {snail.colour: snail for snail in table.race.snails}
    wired = [n for n, colour in enumerate(table.colours, 1) if Part("snail", colour) in wires]
    return tuple(
        _snail(listed.get(colour), colour, wires.get(Part("snail", colour)), table)
        for colour in table.colours[: max([len(listed), *wired])]
    )


def _snail(snail: Snail | None, colour: str, wire: Wire | None, table: Table) -> Snail:
    if not wire:
        return snail if snail and not snail.pins else Snail(colour)
    if not (snail and snail.pins):  # A new encoder is taken to be like the others.
        like = next((each for each in table.race.snails if each.a), Snail(colour))
        snail = Snail(colour, counts_per_turn=like.counts_per_turn, encoder=like.encoder)
    pins = dict(zip(("sda", "scl") if snail.sda else ("a", "b"), wire.pins, strict=True))
    counts = wire.counts or _signed_counts(snail)
    return replace(snail, **pins, counts_per_turn=abs(counts), reverse=counts < 0)


def _signed_counts(snail: Snail) -> int:
    return -snail.counts_per_turn if snail.reverse else snail.counts_per_turn
