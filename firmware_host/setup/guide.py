"""The guided test: the builder works each part in turn, and the doctor says what it saw."""

from collections.abc import Iterator

from firmware_host.setup.bench import Bench, Probe
from firmware_host.setup.colours import check_colours
from firmware_host.setup.corrections import Corrections
from firmware_host.setup.finding import Finding
from firmware_host.setup.leds import check_leds
from firmware_host.setup.shells import check_shell
from firmware_host.setup.switches import SwitchTest

PARTS = ("buttons", "beams", "shells", "lights")
_LISTEN_S = 2.0


def guided_test(
    bench: Bench, corrections: Corrections, parts: tuple[str, ...] = PARTS
) -> Iterator[Finding]:
    """Gives each finding as it is made. What the file can put right goes in `corrections`."""
    if parts != ("lights",):
        yield from _inputs(bench, corrections, parts)
    if "lights" in parts and bench.table.lights.has_strip:
        yield check_colours(bench, corrections)
    elif "lights" in parts and bench.table.lights.led_pins:
        yield from check_leds(bench, corrections)


def _inputs(bench: Bench, corrections: Corrections, parts: tuple[str, ...]) -> Iterator[Finding]:
    table, probe = bench.table, bench.probe
    bench.builder.do("Take everything off the lake and the finish line, and let go of the table.")
    bench.wait(_LISTEN_S)  # Also time for the nodes to answer.
    probe.take()
    bench.wait(_LISTEN_S)
    at_rest = probe.take()

    yield from _source_faults(probe)
    flickering = {edge.pin for edge in at_rest.edges}
    for pin, name in table.inputs.items():
        if pin in flickering:
            cure = "Look for a loose wire, a beam that is badly aimed, or sunlight."
            yield Finding(name, "failed", f"{pin} flickers while nothing moves", cure)

    switches = SwitchTest(bench, corrections, at_rest.start, flickering)
    for pin in table.switches:
        part = "buttons" if pin in table.panel.values() else "beams"
        if part in parts and probe.hears(pin) and pin in at_rest.start and pin not in flickering:
            yield switches.button(pin) if part == "buttons" else switches.beam(pin)
    for snail in table.race.snails if "shells" in parts else ():
        if snail.pins and probe.hears(snail.pins[0]):
            yield check_shell(bench, snail, corrections)


def _source_faults(probe: Probe) -> Iterator[Finding]:
    faults = [(subject, said) for (_, subject), said in probe.faults.copy().items() if said]
    for subject, said in faults:
        yield Finding(subject, "failed", said)  # The message includes its cure.
    for node in sorted(probe.silent_nodes - {subject for subject, _ in faults}):
        cure = "Check its cable, and that it runs the node's firmware under this name."
        yield Finding(f"{node} node", "failed", "it does not answer, so it goes untested", cure)
