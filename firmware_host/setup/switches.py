"""The guided test of one button or beam."""

from collections.abc import Mapping
from dataclasses import dataclass

from firmware_host.setup.bench import Bench
from firmware_host.setup.corrections import CORRECTABLE, Corrections
from firmware_host.setup.finding import Finding
from firmware_host.table.pins import Pin, is_key


@dataclass
class SwitchTest:
    bench: Bench
    corrections: Corrections
    rest: Mapping[str, int]
    flickering: set[str]

    def button(self, pin: Pin) -> Finding:
        moved = self._moved(f"Press and release the {self._name(pin)}.")
        if moved == set():
            cure = "Check the wire from the button to this pin, and the one to ground."
            if is_key(pin):
                cure = "It may send another key. Run `sudo tableref setup --find buttons`."
            return self._dead(pin, "pressed", cure)
        return self._judge(pin, moved)

    def beam(self, pin: Pin) -> Finding:
        lake = self.bench.table.lake
        if lake.zone_sensors == "reflective" and pin in lake.zones.sensors:
            return self._reflective(pin)
        # At the emitter, a card also shows whether any other emitter lights this receiver.
        moved = self._moved(f"Cover the emitter of {self._name(pin)} with a card, then uncover it.")
        if moved != set():
            return self._judge(pin, moved)
        moved = self._moved("Nothing changed. Now cover its receiver, then uncover it.")
        if moved:
            return Finding(
                self._name(pin),
                "failed",
                "cross-talk: its receiver still sees light when its emitter is covered",
                "Fit black tubes, point neighbouring beams in opposite directions, and shade the "
                "table from the sun.",
            )
        if self.rest[pin] == self.bench.table.idle_level(pin):
            return self._dead(pin, "blocked", "Check the receiver's power and its signal wire.")
        return self._dead(pin, "blocked", "Check the emitter's power, and aim it at the receiver.")

    def _reflective(self, pin: Pin) -> Finding:
        moved = self._moved(f"Put the turtle on {self._name(pin)}, then take it off.")
        if moved != set():
            return self._judge(pin, moved)
        cure = (
            "Use its DO pin, and turn its screw until its light is on only under the turtle. "
            "A dark turtle needs a white sticker underneath."
        )
        return self._dead(pin, "covered", cure)

    def _moved(self, task: str) -> set[str] | None:
        """A sleeve can brush a second beam once. Only a fault does so twice running."""
        moved = self._moved_once(task)
        if moved and len(moved) > 1:
            again = self._moved_once(f"Several inputs changed, so once more, with care. {task}")
            return again and (moved & again or again)
        return moved

    def _moved_once(self, task: str) -> set[str] | None:
        seen = self.bench.watch(task)
        if seen is None:
            return None
        steady = self.rest.keys() - self.flickering
        return seen.changed_for(self.bench.table.timings.press_s) & steady

    def _judge(self, pin: Pin, moved: set[str] | None) -> Finding:
        name = self._name(pin)
        if moved is None:
            return Finding(name, "skipped", "not tested")
        if len(moved) > 1:
            others = " and ".join(
                f"{other} ({self._name(other)})" for other in sorted(moved - {pin})
            )
            cure = "Look for touching wires, a solder bridge, or a loose ground that they share."
            return Finding(name, "failed", f"cross-talk: it also changes {others}", cure)
        (actual,) = moved
        for other, its_pin in self.corrections.found_on.items():
            if its_pin == actual:
                detail = f"cross-talk: it and the {self._name(other)} both answer on {actual}"
                del self.corrections.found_on[other]
                return Finding(name, "failed", detail, "Give each a pin of its own.")
        self.corrections.found_on[pin] = actual
        self.corrections.rest_levels[actual] = self.rest[actual]

        faults = []
        if actual != pin:
            faults.append(f"swapped: it is on {actual}, not {pin}")
        if self.rest[actual] != self.bench.table.idle_level(pin):
            faults.append(f"inverted: it rests {'high' if self.rest[actual] else 'low'}")
        if faults:
            return Finding(name, "failed", "; ".join(faults), CORRECTABLE)
        return Finding(name, "ok", pin)

    def _dead(self, pin: Pin, active: str, cure: str) -> Finding:
        idle = self.rest[pin] == self.bench.table.idle_level(pin)
        detail = f"dead: {pin} {'never' if idle else 'always'} reads {active}"
        return Finding(self._name(pin), "failed", detail, cure)

    def _name(self, pin: str) -> str:
        return self.bench.table.inputs[Pin(pin)]
