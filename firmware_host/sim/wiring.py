"""The only way in: mock pins for the Pi's header, serial lines for the nodes, and USB keys."""

from firmware_host.daemon.clock import Clock
from firmware_host.daemon.daemon import Daemon
from firmware_host.inputs.angle import AngleFeed
from firmware_host.inputs.nodes.protocol import ANGLE_STEPS
from firmware_host.inputs.pins import MockPins
from firmware_host.sim.node import NodeCable
from firmware_host.table import Table
from firmware_host.table.pins import node_of, number_of, on_header


class Wiring:
    """Pins may be driven before `connect`, to have something pressed or blocked at the start."""

    def __init__(self, table: Table, clock: Clock) -> None:
        self.levels = {
            str(pin): table.idle_level(pin) if pin in table.switches else 0 for pin in table.inputs
        }
        self.cables: dict[str, NodeCable] = {}
        self._table = table
        self._remote = {
            pin: (node, number_of(pin)) for pin in self.levels if (node := node_of(pin))
        }
        self._broken: set[str] = set()
        self._daemon: Daemon | None = None
        self._angle: AngleFeed | None = None
        header = [pin for pin in self.levels if on_header(pin)]
        self._pins = MockPins(header, table.pins.pull_down, clock.time)
        for pin in header:
            self._pins.drive(pin, self.levels[pin])

    def header_levels(self) -> dict[str, int]:
        return self._pins.inputs.levels() | {key: self.levels[key] for key in self._table.keys}

    def connect(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._pins.inputs.watch(daemon.edge)
        if self._table.i2c_snail:
            self._angle = AngleFeed(self._table, daemon.submit, daemon.now)
        self.cables = {name: NodeCable(daemon, name) for name in self._table.nodes}
        for pin, (node, number) in self._remote.items():
            self.cables[node].node.set_level(number, self.levels[pin])
        for snail in self._table.race.snails:
            if snail.sda:
                self.set_angle(snail.sda, 0)

    def drive(self, pin: str, level: int) -> None:
        if self.levels[pin] == level or pin in self._broken:
            return
        self.levels[pin] = level
        if on_header(pin):
            self._pins.drive(pin, level)
        elif self._daemon and pin in self._remote:
            node, number = self._remote[pin]
            self.cables[node].node.set_level(number, level)
        elif self._daemon:
            self._daemon.edge(pin, level, self._daemon.clock.time())

    def set(self, pin: str, active: bool) -> None:
        """Press or block a switch, or let it go."""
        self.drive(pin, self._table.idle_level(pin) ^ active)

    def jam(self, pin: str, active: bool) -> None:
        """Break a switch so that it reads like this, whatever happens at the table."""
        self.mend(pin)
        self.set(pin, active)
        self._broken.add(pin)

    def mend(self, pin: str) -> None:
        self._broken.discard(pin)
        self.set(pin, False)

    def set_angle(self, sda: str, turns: float) -> None:
        steps = round(turns * ANGLE_STEPS)
        if node := node_of(sda):
            self.cables[node].node.set_angle(number_of(sda), steps)
        elif self._angle:
            self._angle.angle(steps % ANGLE_STEPS)

    def close(self) -> None:
        self._pins.close()
