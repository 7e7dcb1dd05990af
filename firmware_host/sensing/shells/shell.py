"""Follows a snail's shell, from an encoder's counts to line-ups and pushes."""

from collections.abc import Collection, Mapping

from firmware_host.events import Fault
from firmware_host.inputs import NodeReport
from firmware_host.moves import LINED_UP, CountLost, Move, ShellMoved, ShellPushed
from firmware_host.sensing.sensor import NEVER, Sensor, Signal, Signals
from firmware_host.sensing.shells.encoder import Channels, Quadrature
from firmware_host.table.schema import Snail, Table

_WOBBLE = LINED_UP / 2
"""How much further than lined up a shell must roll back before its line-up is taken away.

It is never less than one count, which is what a bouncing contact gives.
"""
_REST_S = 0.4
"""A shell that has stood still for this long has ended its push."""
_GATHER_S = 0.002
"""A fine encoder's counts go to the game at most this often, while they are in one direction."""

_RESTARTED = "node_restarted"
_ROLLING_S = 0.1


class ShellRested(Move, frozen=True):
    """A shell has stopped, so its angle is worth saving."""


class Shell:
    """Follows one shell for as long as the table runs, whoever's turn it is."""

    def __init__(self, snail: Snail) -> None:
        self.colour = snail.colour
        self.net = 0
        self.lost = 0
        self.deadline = NEVER
        self.moved_at = -NEVER
        self._push: int | None = 0
        """Counts since the shell last stood still. None once the push has been reported."""
        self._turn = snail.counts_per_turn
        self._sign = -1 if snail.reverse else 1
        self._past_line = 0
        # Counts are whole, so the margins only have to clear rounding in these products.
        self._arrive = self._turn * (1 - LINED_UP) - 1e-6
        self._leave = -self._turn * LINED_UP - max(1, self._turn * _WOBBLE) - 1e-6

    @property
    def angle(self) -> float:
        return self._past_line / self._turn

    @property
    def standing(self) -> ShellMoved:
        """A move that says where the shell is, and scores nothing."""
        return ShellMoved(self.colour, 0, 0.0, self.angle)

    def zero(self) -> None:
        self._past_line = 0

    def turn_by(self, angle: float) -> None:
        """Take the shell to be this much further round than was thought. It scores nothing."""
        self._advance(round(angle * self._turn))

    def move(self, t: float, counts: int) -> list[Move]:
        counts *= self._sign
        self.net += counts
        self.moved_at, self.deadline = t, t + _REST_S
        lines = self._advance(counts)
        moves: list[Move] = [ShellMoved(self.colour, lines, counts / self._turn, self.angle)]
        if self._push is not None:
            self._push += counts
            if 2 * abs(self._push) >= self._turn:
                moves.append(ShellPushed(self.colour, forward=self._push > 0))
                self._push = None
        return moves

    def expire(self, t: float) -> list[Move]:
        self.deadline, self._push = NEVER, 0
        return [ShellRested()]

    def _advance(self, counts: int) -> int:
        """Returns the line-ups reached, or a negative number for those rolled back off."""
        past = self._past_line + counts
        lines = 0
        if past >= self._arrive:
            lines = int((past - self._arrive) // self._turn) + 1
        elif past < self._leave:
            lines = int((past - self._leave) // self._turn)
        self._past_line = past - lines * self._turn
        return lines


class Encoder(Sensor):
    """A shell's quadrature pins, where the host sees each edge. A node counts for itself."""

    def __init__(self, a: str, b: str, shell: Shell, channels: Channels) -> None:
        super().__init__((a, b))
        self._a, self._b = a, b
        self._shell = shell
        self._channels = channels
        self._decoder = Quadrature()
        self._gathered = self._last_counts = 0
        self._next_report = -NEVER

    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        self._decoder.sync(active[self._a], active[self._b])
        return ()

    def edge(self, t: float, pin: str, active: bool) -> Signals:
        counts, lost = self._decoder.edge(t, pin == self._b, active)
        self._shell.lost += lost
        if not counts:
            return ()
        turned, self._last_counts = counts * self._last_counts < 0, counts
        moves = self.expire(t) if turned and self._gathered else []
        self._gathered += counts
        if t < self._next_report and not turned:
            self.deadline = self._next_report
        else:
            moves += self.expire(t)
        return [*moves, *self._channels.moved(t, counts, self._a if pin == self._b else self._b)]

    def expire(self, t: float) -> list[Move]:
        counts, self._gathered = self._gathered, 0
        self.deadline, self._next_report = NEVER, t + _GATHER_S
        return self._shell.move(t, counts)


class Restarts:
    """Deals with a snail's node that restarts, and so misses any rolling while it is down."""

    def __init__(self, table: Table, shells: Mapping[str, Shell], known: Collection[Fault]) -> None:
        self._snails = table.race.snails
        self._shells = shells
        self._heard: dict[str, float] = {}
        self._named = [fault.subject for fault in known if fault.kind == _RESTARTED]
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
                signals.append(Fault(_RESTARTED, node, True, message))
        return signals

    def turn_ended(self) -> list[Signal]:
        """A shell whose angle was lost is taken to have been stopped on its line."""
        signals: list[Signal] = []
        for shell in self._adrift:
            shell.zero()
            signals.append(shell.standing)
        signals += (
            Fault(_RESTARTED, node, False, f"Node {node} is counting.") for node in self._named
        )
        self._adrift, self._named = [], []
        return signals
