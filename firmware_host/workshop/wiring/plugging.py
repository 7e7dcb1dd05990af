"""The steps that plug a table together on a breadboard: which lead or leg goes in which hole."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from firmware_host.table.pins import Pin
from firmware_host.workshop.wiring.budget import (
    MOST_LEDS_ON_BREADBOARD,
    feed_of,
    five_volt_loads,
    led_ohms,
)
from firmware_host.workshop.wiring.controllers import Controller, encoder_of

FIVE_VOLTS, TOP_GROUND = "5 V rail", "top ground rail"
THREE_VOLTS, BOTTOM_GROUND = "3.3 V rail", "bottom ground rail"
RAILS = (FIVE_VOLTS, TOP_GROUND, THREE_VOLTS, BOTTOM_GROUND)
COLUMNS = range(1, 31)
RAIL_COLUMNS = [column for column in COLUMNS if column % 6]

_FIRST_LED_COLUMN = 3


class Hole(NamedTuple):
    row: str
    """One of `RAILS`, or a letter. In each column, a to e are joined, and so are f to j."""
    column: int


class Terminal(NamedTuple):
    """A pin or a lead of a part that is not on the breadboard."""

    part: str
    label: str


End = int | Hole | Terminal
"""A number is a position on the Pi's header."""


class Lead(NamedTuple):
    start: int | Hole
    finish: Hole | Terminal


class Component(NamedTuple):
    """A part that stands in two holes. Current enters an LED or a diode by the first.

    Its legs are bare, so they may lie over no holes but those that they are joined to. It stands
    across the groove, or reaches to the nearest rail. Only insulated leads go further.
    """

    kind: Literal["fuse", "diode", "resistor", "LED"]
    first: Hole
    second: Hole
    colour: str = ""


class Job(NamedTuple):
    """One line of a step's list."""

    name: str
    cells: dict[str, str]
    """What to do, under the heading of each of the list's columns."""
    leads: tuple[Lead, ...] = ()
    components: tuple[Component, ...] = ()


class Step(NamedTuple):
    name: str
    title: str
    notes: list[str]
    jobs: list[Job]

    @property
    def leads(self) -> list[Lead]:
        return [lead for job in self.jobs for lead in job.leads]

    @property
    def components(self) -> list[Component]:
        return [component for job in self.jobs for component in job.components]


def steps_of(pi: Controller) -> list[Step]:
    """The steps for a table that the Pi feeds, in order."""
    plan = _Plan(pi)
    # The LEDs come early, since they need particular holes of a rail and the rest take any.
    steps = [plan.power(), plan.leds(), plan.strip(), plan.buttons(), plan.beams()]
    steps += [plan.reflectors(), *plan.snails(), plan.buzzer()]
    return [step for step in steps if step.jobs]


class _Plan:
    """Makes each step, and remembers which holes of the rails are taken."""

    def __init__(self, pi: Controller) -> None:
        self._pi, self._table = pi, pi.table
        self._free = {rail: list(RAIL_COLUMNS) for rail in RAILS}

    def power(self) -> Step:
        pi = self._pi
        notes = ["Unplug the Pi first, and leave it unplugged until the last step is done."]
        notes.append("Turn the breadboard so that a red line runs along its top edge.")
        jobs = [
            self._lead("Black lead", pi.rails["GND"], self._take(TOP_GROUND, 2)),
            self._lead("Black lead", pi.second_ground, self._take(BOTTOM_GROUND, 7)),
        ]
        if pi.needs_3v3:
            jobs.append(self._lead("Orange lead", pi.rails["3V3"], self._take(THREE_VOLTS, 4)))
        if five_volt_loads(self._table):
            fuse = Component("fuse", Hole("e", 1), Hole("f", 1))
            jobs.append(self._component(feed_of(self._table).fuse, fuse))
            jobs.append(self._lead("Red lead", pi.rails["5V"], Hole("b", 1)))
            jobs.append(self._lead("Short red lead", Hole("i", 1), self._take(FIVE_VOLTS, 1)))
            notes.append("The fuse stands across the middle groove, either way round.")
            notes.append(
                "The two red rails differ: the top one is 5 V, and the bottom one 3.3 V. Mark the "
                "top one with tape, because 5 V on a signal pin destroys the Pi."
            )
        return Step("power", "Power", notes, jobs)

    def leds(self) -> Step:
        jobs, column = [], _FIRST_LED_COLUMN
        segments = self._table.lights.leds.values()
        starts = {pins[0] for pins in segments}
        roomy = len(self._pi.leds) + len(starts) <= MOST_LEDS_ON_BREADBOARD
        for pin, led in self._pi.leds.items():
            column += 2 * (roomy and pin in starts)
            lead = Lead(self._pi.position(pin), Hole("a", column))
            lamp = Component("LED", Hole("e", column), Hole("f", column), led.colour)
            resistor = Component("resistor", Hole("i", column), self._take(TOP_GROUND, column))
            cells = {
                "Lead": f"{self._words(lead.start)} to {self._words(lead.finish)}",
                "Long leg": self._words(lamp.first),
                "Short leg": self._words(lamp.second),
                "Resistor": f"{self._words(resistor.first)} to {TOP_GROUND}",
            }
            jobs.append(Job(f"{led.name}, {led.colour}", cells, (lead,), (lamp, resistor)))
            column += 2
        notes = [
            "Each LED stands across the middle groove, with its long leg towards the Pi. One that "
            "is the wrong way round stays dark, and comes to no harm.",
            f"Each needs its own resistor of {led_ohms(self._table)} ohms or more, either way "
            "round. No two bare legs may touch. The colours are only suggestions.",
        ]
        if "zone" in self._table.lights.leds:
            notes.append("From the left, the zone LEDs mean a miss, the edge and the centre.")
        return Step("leds", "The LEDs", notes, jobs)

    def strip(self) -> Step:
        lights = self._table.lights
        notes = [
            "The diode and the resistor stand across the middle groove. The diode's stripe is at "
            "its lower end.",
            "Go by the names printed on the LEDs' board. DIN may be called DI or IN. Leave the "
            "last DOUT free.",
        ]
        if len(lights.segments) > 1:
            notes.append("lights.svg shows the order in which the pieces are chained.")
        step = Step("lights", "The lights", notes, [])
        if lights.has_strip:
            diode = Component("diode", Hole("g", 20), Hole("d", 20))
            resistor = Component("resistor", Hole("d", 15), Hole("g", 15))
            step.jobs.extend(
                [
                    self._component(feed_of(self._table).diode, diode),
                    self._component("330 ohm resistor", resistor),
                    self._lead("Short red lead", Hole("i", 20), self._take(FIVE_VOLTS, 20)),
                    self._lead("Lead", self._pi.position(lights.pin), Hole("a", 15)),
                    self._lead("Black lead", self._take(TOP_GROUND), Terminal("LEDs", "GND")),
                    self._lead("Lead", Hole("i", 15), Terminal("LEDs", "DIN")),
                    self._lead("Red lead", Hole("b", 20), Terminal("LEDs", "5V")),
                ]
            )
        return step

    def buttons(self) -> Step:
        jobs = []
        for pin, name in self._pi.buttons.items():
            rail = THREE_VOLTS if pin in self._table.pins.pull_down else BOTTOM_GROUND
            jobs.append(self._part(f"{name} button", {"one leg": rail, "other leg": pin}))
        notes = [
            "A button's two legs may go either way round. A small one with four legs can stand "
            "across the groove in free columns: use two legs at opposite corners, and a pin-to-pin "
            "lead for its ground."
        ]
        return Step("buttons", "The buttons", notes, jobs)

    def beams(self) -> Step:
        jobs = []
        for pin, name in self._pi.beams.items():
            halves = {
                "emitter": {"red": FIVE_VOLTS, "black": TOP_GROUND},
                "receiver": {"red": THREE_VOLTS, "black": BOTTOM_GROUND, "white": pin},
            }
            cells: dict[str, str] = {}
            leads: list[Lead] = []
            for half, wiring in halves.items():
                job = self._part(f"{name} {half}", wiring)
                cells |= {f"{half}'s {colour}": to for colour, to in job.cells.items()}
                leads += job.leads
            jobs.append(Job(name, cells, tuple(leads)))
        notes = [
            "An emitter has two leads, and takes 5 V. A receiver has three, and takes 3.3 V. Its "
            "white lead may be yellow, and goes straight to the Pi."
        ]
        return Step("beams", "The beams", notes, jobs)

    def reflectors(self) -> Step:
        power = {"VCC": THREE_VOLTS, "GND": BOTTOM_GROUND}
        jobs = [self._part(name, power | {"DO": pin}) for pin, name in self._pi.reflectors.items()]
        notes = [
            "These take 3.3 V, never 5 V. Go by the names printed on the module, since their order "
            "varies. DO may be called OUT or S. Leave AO free."
        ]
        return Step("reflective", "The reflective sensors", notes, jobs)

    def snails(self) -> Iterator[Step]:
        for snail in self._pi.snails:
            encoder = encoder_of(snail)
            wiring = {encoder.supply: THREE_VOLTS, **dict.fromkeys(encoder.grounded, BOTTOM_GROUND)}
            wiring |= zip(encoder.signals, snail.pins, strict=True)
            note = f"It takes 3.3 V, never 5 V. Go by the names printed on it. {encoder.note}"
            job = self._part(f"{snail.colour} snail's {encoder.name}", wiring)
            yield Step("snail", f"The {snail.colour} snail", [note], [job])

    def buzzer(self) -> Step:
        step = Step("buzzer", "The buzzer", ["Use a passive buzzer, with two legs."], [])
        if pin := self._table.sound.buzzer:
            # The LEDs have the odd columns.
            resistor = Component("resistor", Hole("d", 30), Hole("g", 30))
            step.jobs.extend(
                [
                    self._component("330 ohm resistor", resistor),
                    self._lead("Lead", self._pi.position(pin), Hole("a", 30)),
                    self._lead("Lead", Hole("i", 30), Terminal("buzzer", "+")),
                    self._lead("Black lead", self._take(BOTTOM_GROUND), Terminal("buzzer", "-")),
                ]
            )
        return step

    def _take(self, rail: str, column: int | None = None) -> Hole:
        """This hole of a rail, or else the free one that is furthest right."""
        column = column or self._free[rail][-1]
        self._free[rail].remove(column)
        return Hole(rail, column)

    def _part(self, name: str, wiring: Mapping[str, str]) -> Job:
        """Join each terminal of a part to a rail, or to a pin of the Pi."""
        starts = {
            label: self._take(to) if to in RAILS else self._pi.position(Pin(to))
            for label, to in wiring.items()
        }
        leads = tuple(Lead(start, Terminal(name, label)) for label, start in starts.items())
        return Job(name, {label: self._words(start) for label, start in starts.items()}, leads)

    def _lead(self, name: str, start: int | Hole, finish: Hole | Terminal) -> Job:
        cells = {"From": self._words(start), "To": self._words(finish)}
        return Job(name, cells, leads=(Lead(start, finish),))

    def _component(self, name: str, component: Component) -> Job:
        cells = {"From": self._words(component.first), "To": self._words(component.second)}
        return Job(name, cells, components=(component,))

    def _words(self, end: End) -> str:
        if isinstance(end, int):
            return f"Pi pin {end} ({self._pi.header[end - 1]})"
        if isinstance(end, Terminal):
            return f"{end.label} on the {end.part}"
        return end.row if end.row in RAILS else f"hole {end.row}{end.column}"
