"""The table on the workbench, with the builder beside it.

Collects what the pins and nodes do while the builder carries out one step.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from firmware_host.inputs import (
    Edge,
    FaultReport,
    Input,
    InputSource,
    NodeAway,
    NodeReport,
    ShellReport,
)
from firmware_host.inputs.angle import read_angle
from firmware_host.inputs.keys import read_keys
from firmware_host.inputs.nodes.connections import connect_nodes
from firmware_host.inputs.pin_backends import claiming
from firmware_host.inputs.pins import GpioInputs
from firmware_host.outputs.leds import OpenStrip, light_pin, open_strip
from firmware_host.table.pins import is_key, node_of
from firmware_host.table.schema import Table


@dataclass
class Seen:
    start: dict[str, int]
    """The levels when the step began."""
    edges: list[Edge] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """The net counts of angle sensors, and of the encoders that nodes count, by colour."""
    lost: Counter[str] = field(default_factory=Counter)

    def changed_for(self, seconds: float) -> set[str]:
        """The pins that left their starting level for at least this long, or have yet to return."""
        returned, away = self.pulses(seconds)
        return returned | away

    def pulses(self, seconds: float) -> tuple[set[str], set[str]]:
        """The pins that came back after at least this long, and those that are still away."""
        left: dict[str, float] = {}
        changed = set()
        for edge in self.edges:
            if edge.level != self.start.get(edge.pin, 1):
                left.setdefault(edge.pin, edge.t)
            elif edge.pin in left:
                lasted = edge.t - left.pop(edge.pin)
                if lasted >= seconds or is_key(edge.pin):
                    changed.add(edge.pin)
        return changed, set(left)


class Probe:
    """Stands where the daemon would, for every kind of input. Any thread may feed it."""

    def __init__(
        self, table: Table, levels: Mapping[str, int], now: Callable[[], float] = time.monotonic
    ) -> None:
        self.table = table
        self.now = now
        self.silent_nodes = set(table.nodes)
        self.faults: dict[tuple[str, str], str | None] = {}
        """What the input sources say is wrong, by kind and subject."""
        self._lock = threading.Lock()
        self._levels: dict[str, int] = dict.fromkeys(table.keys, 1)
        self._levels |= levels
        self._seen = Seen(dict(self._levels))

    def edge(self, pin: str, level: int, at: float) -> None:
        with self._lock:
            self._levels[pin] = level
            self._seen.edges.append(Edge(at, pin, level))

    def submit(self, item: Input, /) -> None:
        if isinstance(item, Edge):
            self.edge(item.pin, item.level, item.t)
        elif isinstance(item, ShellReport):
            with self._lock:
                self._seen.counts[item.colour] += item.counts
        elif isinstance(item, FaultReport):
            self.faults[item.kind, item.subject] = item.message
        elif isinstance(item, NodeAway):
            self.silent_nodes.add(item.node)
        elif isinstance(item, NodeReport):
            self.silent_nodes.discard(item.node)
            for edge in item.edges:
                self.edge(edge.pin, edge.level, edge.t)
            with self._lock:
                self._levels.update(item.levels or {})
                self._seen.counts.update(item.counts)
                self._seen.lost.update(item.lost)

    def hears(self, pin: str) -> bool:
        return node_of(pin) not in self.silent_nodes

    def take(self) -> Seen:
        """Everything since the last call."""
        with self._lock:
            seen, self._seen = self._seen, Seen(dict(self._levels))
        seen.edges.sort(key=lambda edge: edge.t)  # Two pins' edges can arrive out of order.
        return seen


_IN_FLIGHT_S = 0.15  # For a node's last report to arrive.


class Builder(Protocol):
    def do(self, task: str) -> bool:
        """Returns when the task is done, or False if the builder would rather skip it."""

    def choose(self, question: str, answers: tuple[str, ...]) -> str: ...


@dataclass
class Bench:
    probe: Probe
    builder: Builder
    light_pin: Callable[[str], AbstractContextManager[bool]]
    open_strip: OpenStrip = open_strip

    @property
    def table(self) -> Table:
        return self.probe.table

    def watch(self, task: str) -> Seen | None:
        self.probe.take()
        if not self.builder.do(task):
            return None
        self.wait(_IN_FLIGHT_S)
        return self.probe.take()

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)


@contextmanager
def open_bench(
    table: Table, inputs: GpioInputs, builder: Builder, sources: Sequence[InputSource] | None = None
) -> Iterator[Bench]:
    """The builder has the main thread, so that Ctrl-C works. The input sources get another.

    By default they are the table's own.
    """
    probe = Probe(table, inputs.levels())
    with claiming(table):
        inputs.watch(probe.edge)
    finished = threading.Event()

    async def listen() -> None:
        async with AsyncExitStack() as stack:
            for source in _sources(table) if sources is None else sources:
                await stack.enter_async_context(source(probe))
            while not finished.is_set():
                inputs.reread(probe.now())
                await asyncio.sleep(0.05)

    listener = threading.Thread(target=asyncio.run, args=[listen()], name="inputs", daemon=True)
    listener.start()

    @contextmanager
    def light(pin: str) -> Iterator[bool]:
        with ExitStack() as stack:
            with claiming(table):
                rose = stack.enter_context(light_pin(inputs.factory, pin))
            yield rose

    try:
        yield Bench(probe, builder, light)
    finally:
        finished.set()
        listener.join()


def _sources(table: Table) -> Iterator[InputSource]:
    yield connect_nodes
    if table.keys:
        yield read_keys
    if table.i2c_snail:
        yield read_angle
