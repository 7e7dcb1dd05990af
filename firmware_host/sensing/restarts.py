"""Deals with a snail's node that restarts, and so misses any rolling while it is down."""

from collections.abc import Collection, Mapping

from firmware_host.events import Fault
from firmware_host.inputs import NodeReport
from firmware_host.moves import CountLost
from firmware_host.sensing.sensor import NEVER, Signal
from firmware_host.sensing.shell import Shell
from firmware_host.table import Table

_KIND = "node_restarted"
_ROLLING_S = 0.1


class Restarts:
    def __init__(self, table: Table, shells: Mapping[str, Shell], known: Collection[Fault]) -> None:
        self._snails = table.race.snails
        self._shells = shells
        self._heard: dict[str, float] = {}
        self._named = [fault.subject for fault in known if fault.kind == _KIND]
        self._adrift: list[Shell] = []
        """Shells that were rolling as their nodes went down, so that their angles are unknown."""

    def report(self, report: NodeReport, turn_began: float) -> list[Signal]:
        """Take a report, before its counts have moved any shell."""
        node, heard = report.node, self._heard.get(report.node, NEVER)
        self._heard[node] = report.t
        if not report.restarted:
            return []
        signals: list[Signal] = []
        for snail in (each for each in self._snails if each.node == node):
            shell = self._shells[snail.colour]
            in_mid_push = shell.moved_at >= turn_began
            signals.append(CountLost(snail.colour, in_mid_push))
            if snail.a and heard - shell.moved_at <= _ROLLING_S:  # An AS5600 keeps its angle.
                self._adrift.append(shell)
            if in_mid_push and node not in self._named:
                self._named.append(node)
                cure = "Check its cable or battery, and count this turn by eye"
                message = f"Node {node} restarted in the middle of a push. {cure}."
                signals.append(Fault(_KIND, node, True, message))
        return signals

    def turn_ended(self) -> list[Signal]:
        """A shell whose angle was lost is taken to have been stopped on its line."""
        signals: list[Signal] = []
        for shell in self._adrift:
            shell.zero()
            signals.append(shell.standing)
        signals += (Fault(_KIND, node, False, f"Node {node} is counting.") for node in self._named)
        self._adrift, self._named = [], []
        return signals
