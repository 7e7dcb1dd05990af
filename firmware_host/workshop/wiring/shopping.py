"""The electrical parts that a table needs, and how many of each."""

import math
from collections import Counter
from collections.abc import Iterator

from firmware_host.table.schema import Lights, Sound, Table
from firmware_host.workshop.wiring.budget import (
    USUAL_FEED,
    Supply,
    fed_by_pi,
    feed_of,
    five_volt_loads,
    led_ohms,
    pi_models,
    supply_of,
)
from firmware_host.workshop.wiring.circuits import DIODE, DIVIDER_KOHM, upper_resistor_kohm
from firmware_host.workshop.wiring.controllers import Controller, controllers_of, encoder_of
from firmware_host.workshop.wiring.plugging import Hole, Lead, Terminal, steps_of

_Items = Iterator[tuple[int, str]]

_CERAMIC = "100 nF ceramic capacitor"
_LEVERS = "Five-way lever connector, for a shared supply or ground"
_THIN_WIRE = "Metres of 0.14 mm² (26 AWG) stranded wire, in white, yellow, green, orange and black"
_PIN_TO_SOCKET = "Jumper lead, 40 cm, pin to socket"
_THICK_WIRE = "Metres of {} wire, half red and half black"


def parts_of(table: Table) -> dict[str, int]:
    items = [
        item
        for controller in controllers_of(table)
        for item in (*_board(controller), *_sensors(controller))
    ]
    if any(snail.a and snail.encoder == "mt6701" for snail in table.race.snails):
        items.append((1, "3.3 V to 5 V I²C level converter, used once to set up each MT6701"))
    items += _keys(table)
    items += _plain_leds(controllers_of(table)[0])
    if table.lights.has_strip:
        items += _leds(table.lights, ", with pins fitted" * fed_by_pi(table))
        items += () if fed_by_pi(table) else _level_shifter()
    items += _sound(table.sound)
    if fed_by_pi(table):
        items += _plugged_in(controllers_of(table)[0])
    if supply := supply_of(table):
        items += _supply(supply)
    parts: Counter[str] = Counter()
    for count, part in items:
        parts[part] += count
    return dict(+parts)


def _board(controller: Controller) -> _Items:
    if not controller.node:
        models = " or ".join(", ".join(pi_models(controller.table)).rsplit(", ", 1))
        yield 1, f"Raspberry Pi with a 40-pin header ({models})"
        yield 1, "The Pi's official USB power supply"
        yield 1, "microSD card, 16 GB or more"
        if controller.uses and not fed_by_pi(controller.table):
            yield len(controller.uses) + 2, "Jumper lead with a socket for the Pi's header"
        return
    yield 1, f"Raspberry Pi {controller.model}"
    if not controller.node.wireless:
        yield 1, "Micro-USB data lead, from the Pi to a Pico"
    elif not controller.on_battery:
        yield 1, "Micro-USB power supply, for a Pico W"
    if controller.on_battery:
        yield 1, "Holder for two AAA cells"
        yield 2, "AAA cell (not lithium)"
        yield 1, "Slide switch"
        yield 1, f"{DIODE}, so that USB cannot charge the cells"
    if controller.node.battery:
        for kilohms in filter(None, (upper_resistor_kohm(controller), DIVIDER_KOHM)):
            yield 1, f"{kilohms:g} kilohm resistor, for a battery gauge"
        yield 1, _CERAMIC


def _sensors(controller: Controller) -> _Items:
    yield len(controller.buttons), "Push button, normally open, such as a 24 mm arcade button"
    soldered = not fed_by_pi(controller.table)
    ends = "" if soldered else ", with pins on its leads"
    yield (
        len(controller.beams),
        f"Infrared break-beam pair with a 50 cm range (Adafruit 2168){ends}",
    )
    yield soldered * len(controller.beams), "10 kilohm resistor, a receiver's pull-up"
    yield len(controller.reflectors), "TCRT5000 reflective sensor module, with a digital output"
    for snail in controller.snails:
        yield from ((1, part) for part in encoder_of(snail).to_buy)
        if not soldered:
            leads = len(snail.pins) + 1 + len(encoder_of(snail).grounded)
            yield 2 * leads, f"{_PIN_TO_SOCKET}, to lengthen a snail's leads to 1.2 m"
        elif not controller.on_battery:
            yield 2, "Metres of thin, flexible four-core cable, for a snail"
    if not soldered:
        return
    if not controller.on_battery:
        groups = (controller.beams, controller.reflectors, controller.buttons, controller.leds)
        circuits = len(controller.snails) + sum(map(bool, groups))
        # One way of each goes to the board, or to the connector before, and one is left free.
        yield 2 * math.ceil(circuits / 3), _LEVERS
    near, far = [*controller.buttons, *controller.leds], controller.beams | controller.reflectors
    yield math.ceil(0.5 * len(near) + 1.2 * len(far)), _THIN_WIRE


def _plugged_in(pi: Controller) -> _Items:
    """What joins up a table that the Pi feeds. Its beams and LEDs must come with pins fitted."""
    lights, feed = pi.table.lights.has_strip, feed_of(pi.table)
    rated = "" if feed == USUAL_FEED else f", rated for {feed.rated_a} A"
    yield lights, f"{feed.diode}{rated}"
    yield lights, "330 ohm resistor"
    yield bool(five_volt_loads(pi.table)), f"{feed.fuse}, with wire legs"
    yield 1, f"Half-size breadboard, with a pair of power rails on each side{rated}"
    yield 2 * len(pi.buttons), "Lead with a spade socket and a jumper pin, for an arcade button"
    for step in steps_of(pi):
        carries_ring = step.name in ("power", "lights")
        yield from ((1, _jumper(lead) + rated * carries_ring) for lead in step.leads)


def _jumper(lead: Lead) -> str:
    """The Pi and the parts have pins, and the breadboard has holes."""
    match lead:
        case (int(), Terminal()):
            return "Jumper lead, 40 cm, socket to socket"
        case (Hole(), Hole()):
            return "Jumper lead, 10 cm, pin to pin"
    return _PIN_TO_SOCKET


def _keys(table: Table) -> _Items:
    buttons = ", ".join(f"`{name}`" for name, pin in table.panel.items() if pin in table.keys)
    yield bool(buttons), f"USB keyboard, arcade encoder or switch interface, for {buttons}"
    yield bool(buttons), "Micro-USB adapter, only for a Zero 2 W"


def _plain_leds(pi: Controller) -> _Items:
    yield from ((1, f"Plain 3 or 5 mm LED, {led.colour}") for led in pi.leds.values())
    yield len(pi.leds), f"{led_ohms(pi.table)} ohm resistor"


def _leds(lights: Lights, ends: str) -> _Items:
    kind = "SK6812 RGBW" if "W" in lights.order else "WS2812B"
    ring = sum(segment.pixels for segment in lights.segments if segment.name == "ring")
    shape = "Ring or stick" if ring <= 8 else "Ring"
    yield bool(ring), f"{shape} of {ring} {kind} LEDs{ends}"
    yield lights.pixels - ring, f"LEDs cut from bare {kind} strip, 30 to the metre"


def _sound(sound: Sound) -> _Items:
    yield sound.enabled, "USB speaker (a Zero 2 W also needs a micro-USB adapter)"
    if sound.buzzer:
        yield 1, "Passive buzzer, with two legs"
        yield 1, "330 ohm resistor"


def _level_shifter() -> _Items:
    yield 1, "74AHCT125 level shifter, in the 14-pin DIP package"
    yield 1, "Small piece of stripboard, for the level shifter"
    yield 1, "330 ohm resistor"
    yield 1, _CERAMIC
    yield 1, "1000 µF electrolytic capacitor, 10 V or more"


def _supply(supply: Supply) -> _Items:
    kind = "plug-in power supply, with a barrel plug and short-circuit protection"
    yield 1, f"Enclosed 5 V, {supply.supply_a} A {kind}"
    yield 1, f"Barrel socket with screw terminals, to fit it, rated for {supply.fuse_a:g} A or more"
    yield 1, "In-line holder for a 5 x 20 mm fuse"
    yield 2, f"{supply.fuse_a:g} A slow-blow fuse (one is a spare)"
    yield 2, _LEVERS
    yield 3 * len(supply.loads), _THICK_WIRE.format(supply.wire)
