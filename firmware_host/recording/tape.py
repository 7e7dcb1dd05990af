"""Writes a recording: a waveform for people's viewers, with notes that make its replay exact.

Each note is one `$comment tableref {JSON} $end`. The header's is the `Label`. The body's hold every
input that is not an edge of one of the Pi's pins, in the order that the referee took them. A node's
edges are drawn in the waveform too, but are replayed from its reports, because when they arrived
matters as much as when they happened.

libsigrok 0.5 stops reading at the first comment after the header, so it needs a copy without them.
"""

from typing import TextIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from firmware_host.inputs import Edge, Input, NodeReport
from firmware_host.recording.label import FORMAT, Label
from firmware_host.referee.memory import Checkpoint
from firmware_host.table import Table
from firmware_host.table.nodes import Node
from firmware_host.table.services import Web
from firmware_host.table.sound import Sound

MARK = "tableref "


class Tape:
    def __init__(self, out: TextIO, table: Table, start: Checkpoint) -> None:
        self._out = out
        self._codes = {pin: f"s{number}" for number, pin in enumerate(map(str, table.inputs))}
        self._stamp = -1
        # Recordings get attached to bug reports, so they carry no keys, addresses or paths.
        sound = Sound(table.sound.enabled, table.sound.buzzer, table.sound.volume)
        public = replace(
            table, nodes=dict.fromkeys(table.nodes, Node()), web=Web(), mqtt=None, sound=sound
        )
        self._note(Label(FORMAT, public, start))
        out.write("$timescale 1 us $end\n$scope module table $end\n")
        out.writelines(f"$var wire 1 {code} {pin} $end\n" for pin, code in self._codes.items())
        out.write("$upscope $end\n$enddefinitions $end\n")
        for pin in self._codes:
            self._draw(Edge(start.t, pin, start.levels.get(pin, table.idle_level(pin))))

    def write(self, given: Input) -> None:
        if isinstance(given, Edge):
            self._draw(given)
            return
        if isinstance(given, NodeReport):
            levels = (Edge(given.until, *level) for level in (given.levels or {}).items())
            for edge in (*given.edges, *levels):
                self._draw(edge)
        self._note(given)

    def run_to(self, t: float) -> None:
        if (stamp := round(t * 1e6)) > self._stamp:
            self._stamp = stamp
            self._out.write(f"#{stamp}\n")

    def _draw(self, edge: Edge) -> None:
        if code := self._codes.get(edge.pin):
            self.run_to(edge.t)
            self._out.write(f"{edge.level}{code}\n")

    def _note(self, note: Struct) -> None:
        # A `$` in somebody's name must not end the comment.
        text = msgspec.json.encode(note).decode().replace("$", r"\u0024")
        self._out.write(f"$comment {MARK}{text} $end\n")
