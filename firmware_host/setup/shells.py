"""The guided test of one snail's shell: which encoder it turns, which way, and how far."""

from collections import Counter
from dataclasses import dataclass

from firmware_host.sensing.shells.encoder import Quadrature
from firmware_host.setup.bench import Bench, Seen
from firmware_host.setup.corrections import CORRECTABLE, Corrections
from firmware_host.setup.finding import Finding
from firmware_host.table.schema import Snail, Table

TURNS = 5
_BY_EYE = 0.05
"""How far from its line, in turns, a careful hand may start and stop a shell."""


@dataclass(frozen=True)
class _Measurement:
    pins: tuple[str, ...]
    counts_per_turn: int
    reverse: bool


def check_shell(bench: Bench, snail: Snail, corrections: Corrections) -> Finding:
    name = f"{snail.colour} snail"
    found = _measure(bench, snail, f"Line up the {name}'s shell.")
    if isinstance(found, Finding):
        return found
    if found.counts_per_turn != snail.counts_per_turn:  # It is easy to lose count of line-ups.
        again = _measure(bench, snail, f"Once more, to be sure. Line up the {name}'s shell.")
        if isinstance(again, Finding):
            return again
        if again.counts_per_turn not in (found.counts_per_turn, snail.counts_per_turn):
            detail = f"it gave {found.counts_per_turn} counts a turn, then {again.counts_per_turn}"
            return Finding(name, "failed", detail, "Check that nothing slips, and count again.")
        found = again
    if set(found.pins) & set(corrections.found_on.values()):
        return _elsewhere(snail, found.pins)

    corrections.found_on.update(zip(snail.pins, found.pins, strict=True))
    changes = corrections.snails[snail.colour] = {}
    faults = [f"swapped: it is on {' and '.join(found.pins)}"] if found.pins != snail.pins else []
    if found.reverse != snail.reverse:
        changes["reverse"] = found.reverse
        faults.append("it counts backwards")
    if found.counts_per_turn != snail.counts_per_turn:
        changes["counts_per_turn"] = found.counts_per_turn
        faults.append(
            f"it gives {found.counts_per_turn} counts a turn, not {snail.counts_per_turn}"
        )
    if faults:
        return Finding(name, "failed", "; ".join(faults), CORRECTABLE)
    return Finding(name, "ok", f"{found.counts_per_turn} counts a turn, forwards")


def _measure(bench: Bench, snail: Snail, first_task: str) -> _Measurement | Finding:
    name = f"{snail.colour} snail"
    roll = f"Roll it gently forwards until its shell has lined up {TURNS} more times."
    seen = bench.watch(roll) if bench.builder.do(first_task) else None
    if seen is None:
        return Finding(name, "skipped", "not tested")
    pins = _busy_pins(seen, snail, bench.table)
    if len(pins) != 2:
        return _miswired(name, snail, pins)
    owner = next((other for other in bench.table.race.snails if other.pins == pins), None)
    if bool(owner and owner.sda) != bool(snail.sda):
        return _elsewhere(snail, pins)

    if owner and (owner.node or owner.sda):
        net, lost = seen.counts[owner.colour], seen.lost[owner.colour]
    else:
        net, lost = count_edges(seen, pins)
    counts = counts_per_turn(abs(net), snail)
    if lost > abs(net) * _BY_EYE / TURNS or not counts:
        detail = f"{abs(net)} edges were counted and {lost} lost, which gives no measurement"
        cure = "Turn it more slowly, and check its wires. A fine encoder belongs on a node."
        return Finding(name, "failed", detail, cure)
    if snail.sda and counts != snail.counts_per_turn:  # Its counts are scaled to the file's figure.
        detail = f"its magnet turned {abs(net) / snail.counts_per_turn:.1f} times, not {TURNS}"
        return Finding(name, "failed", detail, "Fix the magnet to the shell, and count again.")
    return _Measurement(pins, counts, reverse=net < 0)


def _elsewhere(snail: Snail, pins: tuple[str, ...]) -> Finding:
    detail = f"it answers on {' and '.join(pins)}, which belong to another part"
    cure = f"Move its wires to {' and '.join(snail.pins)}."
    return Finding(f"{snail.colour} snail", "failed", detail, cure)


def _busy_pins(seen: Seen, snail: Snail, table: Table) -> tuple[str, ...]:
    """The pins that moved as a turning encoder's do, not just a nudged one's. A comes first."""
    edges = Counter(edge.pin for edge in seen.edges)
    for other in table.race.snails:
        edges.update(dict.fromkeys(other.pins, abs(seen.counts[other.colour]) // 2))
    least = max(TURNS, max(edges.values(), default=0) // 4)
    listed = dict.fromkeys([*table.inputs, *edges])
    busy = [pin for pin in listed if edges[pin] >= least]
    return tuple(sorted(busy, key=lambda pin: (pin != snail.a, pin == snail.b)))


def _miswired(name: str, snail: Snail, pins: tuple[str, ...]) -> Finding:
    if len(pins) > 2:
        cure = "Look for touching wires, and keep the other shells still."
        return Finding(name, "failed", f"cross-talk: it changes {', '.join(pins)}", cure)
    silent = " and ".join(pin for pin in snail.pins if pin not in pins)
    cure = "Check the encoder's power and wires, and that the shell really turns it."
    return Finding(name, "failed", f"dead: nothing comes from {silent}", cure)


def count_edges(seen: Seen, pins: tuple[str, ...]) -> tuple[int, int]:
    """Net edges forwards, and edges lost."""
    decoder = Quadrature()
    decoder.sync(*(bool(seen.start.get(pin)) for pin in pins))
    steps = [
        decoder.edge(edge.t, pins.index(edge.pin), bool(edge.level))
        for edge in seen.edges
        if edge.pin in pins
    ]
    return sum(moved for moved, _ in steps), sum(lost for _, lost in steps)


def counts_per_turn(edges: int, snail: Snail) -> int:
    """The file's figure if the count bears it out. Otherwise whole cycles of four edges."""
    if abs(edges / snail.counts_per_turn - TURNS) <= _BY_EYE:
        return snail.counts_per_turn
    return 4 * round(edges / TURNS / 4)
