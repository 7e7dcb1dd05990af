"""Runs the sensors that games bring, so that a bug in one stops only that sensor."""

from collections.abc import Callable, Iterator, Mapping

import msgspec

from firmware_host.events import Fault
from firmware_host.games import GameType
from firmware_host.games.catalogue import BrokenGame
from firmware_host.moves import Move
from firmware_host.plugins import PLUGIN_ERRORS
from firmware_host.referee.guard import UNUSABLE, OnFault, fault_of
from firmware_host.sensing.sensor import NEVER, Sensor, Signal, Signals
from firmware_host.table import Table
from firmware_host.table.game_sections import heading

_SOONEST_S = 0.001
"""A sensor's timer fires no more often than this, so that it cannot hold the loop."""


class OwnMove(Move, frozen=True):
    """A move from one game's own sensor, which no other game hears."""

    game: str
    move: Move


def own_sensors(table: Table, on_fault: OnFault) -> Iterator[Sensor]:
    """The sensors of every game that has a section in the table file."""
    for game in table.games:
        try:
            yield from _sensors_of(game, table)
        except PLUGIN_ERRORS as error:
            on_fault(fault_of(BrokenGame.in_method(game.name, "own_sensors", error), UNUSABLE))


def _sensors_of(game: GameType, table: Table) -> list[Sensor]:
    sensors: list[Sensor] = [_Guarded(game.name, sensor) for sensor in game.own_sensors(table)]
    free = {str(pin) for at, pin in table.game_pins if at[0] == heading(game)} if sensors else set()
    for pin in (pin for sensor in sensors for pin in sensor.pins):
        if pin not in free:
            raise ValueError(f"{pin} is not a `Pin` of its section, or two sensors share it")
        free.remove(pin)
    return sensors


class _Guarded(Sensor):
    def __init__(self, game: str, sensor: Sensor) -> None:
        super().__init__(tuple(sensor.pins))
        self._game = game
        self._sensor = sensor
        self._failed = False

    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        return self._run("sync", lambda: self._sensor.sync(t, active), t)

    def edge(self, t: float, pin: str, active: bool) -> Signals:
        return self._run("edge", lambda: self._sensor.edge(t, pin, active), t)

    def expire(self, t: float) -> Signals:
        return self._run("expire", lambda: self._sensor.expire(t), t)

    def interrupt(self) -> Signals:
        return self._run("interrupt", self._sensor.interrupt, NEVER)

    def _run(self, method: str, call: Callable[[], Signals], t: float) -> Signals:
        if self._failed:
            return ()
        try:
            signals = [self._checked(signal) for signal in call()]
            if method == "expire" and not self._sensor.deadline > t:
                raise ValueError("it must move `deadline` on, or set it to NEVER")
            self.deadline = max(t + _SOONEST_S, self._sensor.deadline)
        except PLUGIN_ERRORS as error:
            self._failed, self.deadline = True, NEVER
            where = f"{type(self._sensor).__name__}.{method}"
            return (fault_of(BrokenGame.in_method(self._game, where, error), UNUSABLE),)
        return signals

    def _checked(self, signal: Signal) -> Signal:
        stored = msgspec.json.encode(signal)
        if isinstance(signal, Move):
            return OwnMove(self._game, signal)
        return msgspec.json.decode(stored, type=Fault)
