"""Finds the pin of each part, by having the builder work it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from firmware_host.errors import UserError
from firmware_host.setup.bench import Bench, Builder, Seen
from firmware_host.setup.leds import legend, which_is_lit
from firmware_host.setup.parts import Part, part_named
from firmware_host.setup.placed import places_of
from firmware_host.setup.shells import TURNS, count_edges, counts_per_turn
from firmware_host.setup.wires import Wire, Wires
from firmware_host.table.pins import Pin
from firmware_host.table.schema import Snail, Table

_REST_S = 1.0
_HELD_S = 0.02
"""Longer than a contact bounces, and shorter than the quickest finger."""
_AFTER_S = 0.3
"""How long to go on listening after a pulse, in case a second pin moves too."""
_TRIES_FOR_PASS = 3
_PASS = Part("button", "pass")
_WHERE = {("edge", 1): ", on the river's side,", ("edge", 2): ", on the far side,"}
_TO_GROUND = "Check that one of its wires goes to a GPIO pin, and the other to ground."


class Guide(Builder, Protocol):
    def tell(self, text: str) -> None: ...

    def ask(self, question: str) -> str: ...

    def until(self, task: str, done: Callable[[], bool]) -> bool:
        """Returns once `done` holds, or False if the builder presses Enter first."""


class Search:
    """Changes `wires` as it finds each of the `wanted` parts, and drops those that are not there.

    A part that turns out to be on another's pin sends the search after that one too, unless that
    one is `settled`.
    """

    def __init__(
        self,
        table: Table,
        wires: Wires,
        wanted: Iterable[Part],
        guide: Guide,
        settled: Collection[Part] = (),
    ) -> None:
        self._table, self._wires, self._guide = table, wires, guide
        self._wanted = list(wanted)
        self._settled = set(settled)
        self._rest: dict[str, int] = {}
        self._restless: set[str] = set()

    def run(
        self,
        free: Sequence[Pin],
        listen: Callable[[Sequence[Pin]], AbstractContextManager[Bench]],
        offer_more: bool = False,
    ) -> None:
        if self._next_input():
            with listen(free) as bench:
                self._listen_at_rest(bench)
                while part := self._next_input() or (offer_more and self._another()):
                    find = self._shell if part.kind == "snail" else self._switch
                    self._place(part, find(bench, part))
        if self._wanted:
            with listen(()) as bench:
                self._leds(bench, free)

    def _next_input(self) -> Part | None:
        return next((part for part in self._wanted if part.kind != "led"), None)

    def _another(self) -> Part | None:
        examples = "one, two, finish or blue" + ", or players-led-3" * bool(self._table.lights.leds)
        while name := self._guide.ask(f"Name any other part, such as {examples}. Or press Enter"):
            try:
                part = part_named(name, self._table)
            except UserError as error:
                self._guide.tell(str(error))
                continue
            self._settled.discard(part)
            self._wanted += [part] * (part not in self._wanted)
            if part.kind != "led":
                return part
        return None

    def _place(self, part: Part, wire: Wire | None) -> None:
        self._wanted.remove(part)
        if not wire:
            self._wires.pop(part, None)
            self._guide.tell(f"Left out: {part}.")
            return
        self._wires[part] = wire
        self._settled.add(part)
        self._guide.tell(f"Found {part} on {' and '.join(wire.pins)}.")
        for other, its in self._wires.items():
            if other not in (part, *self._wanted) and set(its.pins) & set(wire.pins):
                self._guide.tell(f"That was the pin of {other}, so we will look for that too.")
                self._wanted.append(other)

    def _owners(self) -> dict[str, Part]:
        return {
            pin: part
            for part, wire in self._wires.items()
            if part in self._settled
            for pin in wire.pins
        }

    def _listen_at_rest(self, bench: Bench) -> None:
        self._guide.ask("Take everything off the lake, and let go of the table. Then press Enter")
        bench.probe.take()
        bench.wait(_REST_S)
        seen = bench.probe.take()
        self._rest = seen.start
        self._restless = {edge.pin for edge in seen.edges if edge.pin in seen.start}
        if self._restless:
            pins = ", ".join(sorted(self._restless))
            self._guide.tell(f"Ignoring {pins}, which flickers. Is a wire loose, or the sun on it?")

    def _switch(self, bench: Bench, part: Part) -> Wire | None:
        owners, skips = self._owners(), 0
        while True:
            moved = self._pulse(bench, part)
            if moved is None and part != _PASS:
                return None
            if moved is None:
                if (skips := skips + 1) == _TRIES_FOR_PASS:
                    raise UserError(part, "it was not found, and every table needs it", _TO_GROUND)
                self._guide.tell(f"Every table needs {part}. {_TO_GROUND}")
            elif len(new := sorted(moved - owners.keys())) == 1:
                pin = Pin(new[0])
                return Wire((pin,), self._rest.get(pin) == 0, pin in self._table.pins.pull_down)
            elif new:
                self._guide.tell(f"Several pins changed: {', '.join(new)}. Once more, with care.")
            else:
                self._guide.tell(f"That was {owners[min(moved)]}.")

    def _pulse(self, bench: Bench, part: Part) -> set[str] | None:
        """The pins that changed once one had gone and come back. None if the builder gave up."""
        bench.probe.take()
        seen = Seen(self._rest)

        def returned() -> bool:
            seen.edges += [it for it in bench.probe.take().edges if it.pin not in self._restless]
            return bool(seen.pulses(_HELD_S)[0])

        if part.kind == "button":
            task = f"Press and release {part}."
        elif part.kind == "zone" and self._table.lake.zone_sensors == "reflective":
            task = f"Put the turtle on {part}, then take it off."
        else:
            places = list(places_of(self._table.lake)) if part.kind == "beam" else []
            place = places[part.number - 1] if places else (part.key, part.number)
            task = f"Cover the receiver of {part}{_WHERE.get(place, '')} for a moment."
        if not self._guide.until(task, returned):
            return None
        bench.wait(_AFTER_S)
        returned()
        return seen.changed_for(_HELD_S)

    def _shell(self, bench: Bench, part: Part) -> Wire | None:
        """It is easy to lose count of line-ups, so a new figure must come twice."""
        listed = (snail for snail in self._table.race.snails if snail.colour == part.key)
        snail = next(listed, Snail(part.key))
        if snail.sda and (fault := bench.probe.faults.get(("magnet_missing", snail.colour))):
            self._guide.tell(f"{fault} Then run `sudo tableref setup --find {part.name}`.")
            return self._wires[part]
        believed = {snail.counts_per_turn}
        roll = f"Roll it gently forwards until its shell has lined up {TURNS} more times."
        while self._guide.do(f"Line up the shell of {part}.") and (seen := bench.watch(roll)):
            if not (wire := self._turned(seen, snail)):
                self._guide.tell("No encoder answered on two pins. Check its power and its wires.")
            elif abs(wire.counts) in believed:
                return wire
            elif snail.sda:
                self._guide.tell(f"Its magnet did not turn {TURNS} times. Does it slip?")
            else:
                believed.add(wire.counts)
                self._guide.tell(f"That is {wire.counts} counts a turn. Once more, to be sure.")
        return None

    def _turned(self, seen: Seen, snail: Snail) -> Wire | None:
        if snail.sda:
            net = seen.counts[snail.colour]
            counts = counts_per_turn(abs(net), snail)
            return Wire(snail.pins, counts=counts if net > 0 else -counts) if counts else None
        ignored = self._restless | self._owners().keys()
        edges = Counter(edge.pin for edge in seen.edges if edge.pin in self._rest.keys() - ignored)
        least = max(TURNS, max(edges.values(), default=0) // 4)
        pins = tuple(Pin(pin) for pin in sorted(edges) if edges[pin] >= least)
        if len(pins) != 2:
            return None
        net, _ = count_edges(seen, pins)
        counts = counts_per_turn(abs(net), snail)
        down = pins[0] in self._table.pins.pull_down
        return Wire(pins if net > 0 else pins[::-1], False, down, counts) if counts else None

    def _leds(self, bench: Bench, free: Sequence[Pin]) -> None:
        """The pins that the file gives its LEDs are tried first, since they are the likeliest."""
        leds = list(dict.fromkeys(p for p in (*self._wires, *self._wanted) if p.kind == "led"))
        names = [str(led) for led in leds]
        likely = [wire.pins[0] for part, wire in self._wires.items() if part.kind == "led"]
        staying = (wire for part, wire in self._wires.items() if part not in self._wanted)
        taken = {pin for wire in staying for pin in wire.pins}
        self._guide.tell(
            f"Each free pin will be switched on in turn. The LEDs are:\n{legend(names)}"
        )
        for pin in dict.fromkeys((*likely, *free)):
            if not self._wanted:
                break
            if pin in taken or pin not in free:
                continue
            with bench.light_pin(pin) as rose:
                while rose and (name := which_is_lit(self._guide, pin, names)):
                    if (led := leds[names.index(name)]) not in self._settled:
                        self._wanted += [led] * (led not in self._wanted)
                        self._place(led, Wire((pin,)))
                        break
                    self._guide.tell(f"{name} is on {self._wires[led].pins[0]}. Look again.")
        for led in list(self._wanted):
            self._place(led, None)
