"""The guided test of plain LEDs: each pin is lit in turn, and the builder says what lights."""

from collections.abc import Iterator, Sequence

from firmware_host.setup.bench import Bench, Builder
from firmware_host.setup.corrections import CORRECTABLE, Corrections
from firmware_host.setup.finding import Finding

_MEANINGS = {"zone LED 1": "a miss", "zone LED 2": "the edge", "zone LED 3": "the centre"}
_CHECK_WIRING = (
    "Its long leg goes to the pin, through a resistor, and its short leg to ground. "
    "If it is on another pin, run `sudo tableref setup --find leds`."
)


def legend(names: Sequence[str]) -> str:
    """The LEDs, with the numbers that the builder answers by."""
    told = (f"{name} ({_MEANINGS[name]})" if name in _MEANINGS else name for name in names)
    return "\n".join(f"{number:4}  {name}" for number, name in enumerate(told, 1))


def which_is_lit(builder: Builder, pin: str, names: Sequence[str]) -> str | None:
    numbers = tuple(str(number) for number in range(len(names) + 1))
    answer = int(builder.choose(f"{pin} is on. Which LED is lit, or 0 for none?", numbers))
    return names[answer - 1] if answer else None


def check_leds(bench: Bench, corrections: Corrections) -> Iterator[Finding]:
    leds = bench.table.lights.led_pins
    names = list(leds.values())
    if not bench.builder.do(f"The LEDs will light one at a time. They are:\n{legend(names)}"):
        yield Finding("lights", "skipped", "not tested")
        return
    lit_by: dict[str | None, str] = {}
    for pin in leds:
        with bench.light_pin(pin) as rose:
            if rose:
                lit_by[which_is_lit(bench.builder, pin, names)] = pin
            else:
                cure = "Look for a wire or a leg that touches ground."
                yield Finding(pin, "failed", "it cannot be driven high", cure)
    for pin, name in leds.items():
        if name not in lit_by:
            yield Finding(name, "failed", "dead: it never lit", _CHECK_WIRING)
            continue
        actual = corrections.found_on[pin] = lit_by[name]
        if actual == pin:
            yield Finding(name, "ok", pin)
        else:
            yield Finding(name, "failed", f"swapped: it is on {actual}, not {pin}", CORRECTABLE)
