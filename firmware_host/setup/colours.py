"""The guided test of the strip: what the builder sees says which order it takes its colours in."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import get_args, get_type_hints

from msgspec.structs import replace

from firmware_host.daemon.serving import stop_signals
from firmware_host.errors import UserError
from firmware_host.lights.limits import MA_PER_CHANNEL
from firmware_host.lights.palette import Frame
from firmware_host.setup.bench import Bench
from firmware_host.setup.corrections import CORRECTABLE, Corrections
from firmware_host.setup.finding import Finding
from firmware_host.table.schema import Lights

_ORDERS = get_args(get_type_hints(Lights)["order"])
_ANSWERS = ("red", "green", "blue", "mixed", "off")
_CHECK_WIRING = (
    "Check the 5 V supply, the common ground, the level shifter or diode, and that the data wire "
    "enters at the end that the arrows point away from."
)


def check_colours(bench: Bench, corrections: Corrections) -> Finding:
    lights = bench.table.lights
    try:
        tried, seen = lights.order, _look(bench, lights)
        if "mixed" in seen:  # As when three bytes a pixel go to a strip that takes four.
            tried = "GRB" if "W" in tried else "GRBW"
            seen = _look(bench, replace(lights, order=tried))
    except UserError as error:
        return Finding("lights", "failed", f"{error.place}: {error.cause}", error.cure)

    channels = dict(zip("RGB", (colour[0].upper() for colour in seen), strict=False))
    order = "".join(channels.get(channel, channel) for channel in tried)
    if order not in _ORDERS or len(seen) < 3:
        detail = f"when sent red, green and blue, the strip was {', '.join(seen)}"
        return Finding("lights", "failed", detail, _CHECK_WIRING)
    if order != lights.order:
        corrections.order = order
        return Finding("lights", "failed", f"the order is {order}, not {lights.order}", CORRECTABLE)
    return Finding("lights", "ok", f"{lights.pixels} pixels, {order}")


def _look(bench: Bench, lights: Lights) -> list[str]:
    seen: list[str] = []
    with ExitStack() as stack:
        for number in stop_signals():  # Each acts as Ctrl-C, so that the strip is put out.
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        with _driving():
            show = stack.enter_context(bench.open_strip(lights))
        for colour in _primaries(lights):
            with _driving():
                show((colour,) * lights.pixels)
            try:
                seen.append(bench.builder.choose("What colour are the lights?", _ANSWERS))
            finally:
                with _driving():
                    show(((0, 0, 0),) * lights.pixels)
            if seen[-1] in ("mixed", "off"):
                break
    return seen


@contextmanager
def _driving() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        cure = "Cure the faults that were listed before the guided test."
        raise UserError("the strip", f"it cannot be driven ({error})", cure) from error


def _primaries(lights: Lights) -> Frame:
    """Dim, and within the current budget."""
    level = max(1, min(48, 255 * lights.budget_ma // (MA_PER_CHANNEL * lights.pixels)))
    return ((level, 0, 0), (0, level, 0), (0, 0, level))
