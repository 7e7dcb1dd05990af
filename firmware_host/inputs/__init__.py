"""Everything that can reach the referee. The same inputs in the same order give the same events.

`t` is table time: seconds since the daemon started, to the microsecond, never running backwards.
"""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from firmware_host.events import Fault
from firmware_host.moves import Action
from firmware_host.table.schema import Table

_LONGEST_READING = 1000
"""In bytes of JSON. The last minutes of input are kept in memory."""


class _Input(Struct, frozen=True, tag_field="input", omit_defaults=True):
    t: float


class Edge(_Input, frozen=True, tag="edge", gc=False):
    """A pin changed to this electrical level."""

    pin: str
    level: int


class Reading(_Input, frozen=True, tag="reading"):
    """A value from something that is no pin, such as a scale, for the sensors that ask for it.

    `value` becomes what JSON makes of it, so that play and replay meet the same. Making one raises
    TypeError or ValueError if it could not be recorded.
    """

    source: str
    value: Any

    def __post_init__(self) -> None:
        if not isinstance(self.source, str):
            raise TypeError("a source's name must be text")
        if len(recorded := msgspec.json.encode(self.value)) > _LONGEST_READING:
            raise ValueError(f"a reading may take at most {_LONGEST_READING} bytes of JSON")
        force_setattr(self, "value", msgspec.json.decode(recorded))


class NodeReport(_Input, frozen=True, tag="report"):
    """What a sensor node has seen since its last report. `t` is when the report arrived."""

    node: str
    until: float
    """The node's input is complete up to here. Its sensors' timers run no further."""
    edges: tuple[Edge, ...] = ()
    """In order, at the times that the node measured, none later than `until`."""
    levels: dict[str, int] | None = None
    """Every switch's level, in place of `edges`, when history is missing: a first report, a gap."""
    counts: dict[str, int] = {}
    """Net edges that each snail's encoder has moved since the last report, by colour."""
    lost: dict[str, int] = {}
    """Edges that the node knows it has missed since the last report, by colour."""
    restarted: bool = False
    """The node has restarted since its last report, and saw nothing while it was down."""


class NodeAway(_Input, frozen=True, tag="away"):
    """A node has fallen silent. Its next report carries `levels`."""

    node: str


class ShellReport(_Input, frozen=True, tag="shell"):
    """An angle sensor on the Pi's own I²C bus has moved by this many counts since its last."""

    colour: str
    counts: int


class Tap(_Input, frozen=True, tag="tap"):
    """Something done without a pin, such as `Pressed("pass")` on the page."""

    action: Action


class FaultReport(_Input, frozen=True, tag="trouble"):
    """A fault outside the sensors (disk, LED strip, battery) began or, with no message, ended."""

    kind: str
    subject: str
    message: str | None = None


Input = Edge | Reading | NodeReport | NodeAway | ShellReport | Tap | FaultReport


def unused(subject: str) -> Fault:
    """The fault for input that nothing takes. It leaves out any value, which may be private."""
    message = f"Nothing takes the input from {subject}. Check the table file and any added game."
    return Fault("input_unused", subject, True, message)


class Inbox(Protocol):
    """All that an input source needs of the daemon. It may be used from any thread."""

    @property
    def table(self) -> Table: ...

    def now(self) -> float:
        """The table's time, to stamp an input with."""

    def submit(self, given: Input, /) -> None:
        """Hand over an edge, a reading, a tap, a node's report or a fault."""


InputSource = Callable[[Inbox], AbstractAsyncContextManager[object]]
"""Feeds the inbox from when it is entered until it is left."""
