"""The Pi and the Picos of a table: their headers, and what is wired to each."""

from dataclasses import dataclass

from firmware_host.table.nodes import Node
from firmware_host.table.pins import Pin, node_of, number_of
from firmware_host.table.schema import Snail, Table

# Each pin's name, from position 1 to 40.
_PI = """
    3V3 5V  GPIO2 5V  GPIO3 GND  GPIO4 GPIO14  GND GPIO15
    GPIO17 GPIO18  GPIO27 GND  GPIO22 GPIO23  3V3 GPIO24  GPIO10 GND
    GPIO9 GPIO25  GPIO11 GPIO8  GND GPIO7  GPIO0 GPIO1  GPIO5 GND
    GPIO6 GPIO12  GPIO13 GND  GPIO19 GPIO16  GPIO26 GPIO20  GND GPIO21
"""
_PICO = """
    GP0 GP1 GND GP2 GP3 GP4 GP5 GND GP6 GP7 GP8 GP9 GND GP10 GP11 GP12 GP13 GND GP14 GP15
    GP16 GP17 GND GP18 GP19 GP20 GP21 GND GP22 RUN GP26 GP27 AGND GP28 VREF 3V3 3V3_EN GND VSYS VBUS
"""


@dataclass(frozen=True)
class Controller:
    """The Pi or one of its nodes, with all that is wired to it."""

    table: Table
    name: str | None
    """The node's, or None for the Pi."""

    @property
    def node(self) -> Node | None:
        return self.table.nodes[self.name] if self.name else None

    @property
    def model(self) -> str:
        if not self.node:
            return "Raspberry Pi"
        return "Pico W" if self.node.wireless else "Pico"

    @property
    def title(self) -> str:
        return f'{self.model} "{self.name}"' if self.name else self.model

    @property
    def slug(self) -> str:
        """For file names."""
        return f"node-{self.name}" if self.name else "pi"

    @property
    def header(self) -> list[str]:
        return (_PICO if self.name else _PI).split()

    @property
    def rails(self) -> dict[str, int]:
        """The one position that the drawings use for each supply."""
        return {"3V3": 36, "GND": 38, "VSYS": 39} if self.name else {"3V3": 1, "5V": 2, "GND": 6}

    @property
    def second_ground(self) -> int:
        """The position that feeds a breadboard's other ground rail."""
        return self.header.index("GND", self.rails["GND"]) + 1

    def position(self, pin: Pin) -> int:
        return self.header.index(f"{'GP' if self.name else 'GPIO'}{number_of(pin)}") + 1

    def has(self, pin: Pin | None) -> bool:
        return pin is not None and node_of(pin) == self.name

    @property
    def buttons(self) -> dict[Pin, str]:
        return {pin: button for button, pin in self.table.panel.items() if self.has(pin)}

    @property
    def beams(self) -> dict[Pin, str]:
        switches = self.table.switches.items()
        return {pin: name for pin, name in switches if self.has(pin) and pin not in self.buttons}

    @property
    def snails(self) -> list[Snail]:
        snails = self.table.race.snails
        return [snail for snail in snails if snail.pins and snail.node == self.name]

    @property
    def on_battery(self) -> bool:
        node = self.node
        return node is not None and bool(node.battery or (node.wireless and self.snails))

    @property
    def uses(self) -> dict[Pin, str]:
        """What each signal pin is for."""
        table = self.table
        uses = dict(table.inputs)
        for snail in self.snails:
            pins = ((snail.sda, "SDA"), (snail.scl, "SCL"))
            uses |= {pin: f"{snail.colour} snail {name}" for pin, name in pins if pin}
        if self.node and self.node.battery:
            uses[self.node.battery] = "battery gauge"
        if table.sound.buzzer:
            uses[table.sound.buzzer] = "buzzer"
        if has_lights(table):
            uses[table.lights.pin] = "LED data"
        return {pin: use for pin, use in uses.items() if self.has(pin)}


def controllers_of(table: Table) -> list[Controller]:
    """The Pi comes first."""
    return [Controller(table, name) for name in (None, *table.nodes)]


def has_lights(table: Table) -> bool:
    return table.lights.driver != "none" and table.lights.pixels > 0
