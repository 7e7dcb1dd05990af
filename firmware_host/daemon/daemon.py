"""The daemon: it owns the referee, feeds it in order, and sleeps until the next deadline."""

import logging
import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from firmware_host.daemon.clock import Clock, Timer
from firmware_host.daemon.intake import Intake
from firmware_host.daemon.journal import Journal
from firmware_host.events import Record
from firmware_host.games import GameType
from firmware_host.inputs import Edge, Input, Tap, Trouble
from firmware_host.lights.painter import Painter
from firmware_host.lights.palette import Frame
from firmware_host.recording.black_box import BlackBox
from firmware_host.referee.memory import Start
from firmware_host.referee.referee import Referee
from firmware_host.table import Table

_log = logging.getLogger(__name__)

KERNEL_LAG_S = 0.01
"""How long after its timestamp a real pin's edge may reach us."""
_TICK = 1e-6


class Daemon:
    """`edge`, `submit` and `trouble` are for any thread. All else belongs to the clock's own.

    Listeners are called on that thread, must not block, and may read `referee` but not drive it.
    Nothing is announced until the clock runs, so there is time to add them.
    """

    def __init__(
        self,
        table: Table,
        start: Start,
        clock: Clock,
        journal: Journal | None = None,
        lag: float = 0.0,
        games: Iterable[GameType] = (),
    ) -> None:
        self.table = table
        self.clock = clock
        self.journal = journal
        self.referee = Referee(table, start, games)
        self.black_box = BlackBox(self.referee, start)
        self.painter = Painter(table.lights)
        self.frame = self.painter.dark
        """The last frame. Frames are painted only while somebody listens for them."""
        self.complete = 0.0
        """The time that the referee's timers have been run to."""

        self.on_input: list[Callable[[Input], None]] = [self.black_box.write]
        self.on_frame: list[Callable[[Frame], None]] = []
        self.on_events: list[Callable[[Sequence[Record]], None]] = []
        """Called at once, ahead of the journal."""
        self.on_saved: list[Callable[[Sequence[Record]], None]] = []
        """Called after the commit. If that failed, each record has `saved: false`."""
        self.on_wake: list[Callable[[], None]] = []
        """Called last whenever the daemon has woken: anything may have changed, or nothing."""
        self.on_power_off: list[Callable[[], None]] = []

        self._epoch = clock.time()
        self._thread = threading.get_ident()
        self._lag = lag
        encoders = table.inputs.keys() - table.switches.keys()
        self._intake = Intake(encoders if lag else (), self.wake)
        self._timer: Timer | None = None
        self._timer_due = math.inf
        self._commits: deque[tuple[list[Record], str | None]] = deque()
        self._closed = False
        self.wake()

    @property
    def seq(self) -> int:
        """The number of the last event, as listeners are given it."""
        return self.referee.match.seq + (self.journal.shift if self.journal else 0)

    def now(self) -> float:
        return self.clock.time() - self._epoch

    def edge(self, pin: str, level: int, at: float) -> None:
        """`at` is on the clock's own scale, which for a loop is `time.monotonic()`."""
        self._intake.put(Edge(at - self._epoch, pin, level))

    def submit(self, given: Input) -> None:
        self._intake.put(given)

    def trouble(self, kind: str, subject: str, message: str | None) -> None:
        """Raise a fault or, with no message, clear it. Repeats are not announced."""
        self.submit(Trouble(self.now(), kind, subject, message))

    def tap(self, action: dict[str, Any]) -> None:
        """Do what a person did on the page. Raises msgspec.ValidationError if it is no action."""
        self.referee.parse(action)
        self.submit(Tap(self.now(), action))

    def wake(self) -> None:
        if self._closed:
            return
        if threading.get_ident() == self._thread:
            self.clock.call_soon(self._step)  # Spares a node's every report three system calls.
        else:
            self.clock.call_soon_threadsafe(self._step)

    def flush(self) -> None:
        """Wait for the journal, and announce what it has committed. This blocks."""
        if self.journal:
            self.journal.flush()
        self._announce()

    def close(self) -> None:
        """Take no more input, put the lights out, and announce the last commits."""
        self._step()
        self._closed = True
        self._show(self.painter.dark)
        self.flush()

    def _step(self) -> None:
        if self._closed:
            return
        now = self.now()
        complete = max(self.complete, math.floor((now - self._lag) * 1e6) / 1e6)
        for given in self._intake.take(complete if self._lag else now):
            self._take(given, now)
        self.referee.advance(complete)
        self.complete = complete
        if self.on_frame:
            faults = [kind for kind, _ in self.referee.faults]
            self._show(self.painter.paint(self.referee.scene(), faults, now))
        self._publish()
        for listener in self.on_wake:
            listener()
        sensed = min(self.referee.deadline, self._intake.deadline) + self._lag
        self._sleep_until(min(sensed, self.painter.deadline if self.on_frame else math.inf))

    def _take(self, given: Input, now: float) -> None:
        # Whole microseconds that always rise: a recording holds exactly that, so replay is exact.
        earliest = self.referee.now + _TICK
        given = replace(given, t=round(max(earliest, min(given.t, now + self._lag)), 6))
        self.referee.advance(given.t)
        for listener in self.on_input:
            listener(given)
        self.referee.take(given)

    def _show(self, frame: Frame) -> None:
        if frame != self.frame:
            self.frame = frame
            for listener in self.on_frame:
                listener(frame)

    def _publish(self) -> None:
        if not (changes := self.referee.changes()):
            return
        records = [each for change in changes for each in change.records]
        for listener in self.on_events if records else ():
            listener(self._renumber(records))
        if self.journal:
            self.journal.commit(changes, partial(self._committed, records))
        else:
            self._saved(records, None)

    def _renumber(self, records: list[Record]) -> list[Record]:
        return self.journal.renumber(records) if self.journal else records

    def _committed(self, records: list[Record], failure: str | None) -> None:
        """On the journal's thread."""
        self._commits.append((self._renumber(records), failure))
        self.clock.call_soon_threadsafe(self._announce)

    def _announce(self) -> None:
        while self._commits:
            self._saved(*self._commits.popleft())

    def _saved(self, records: list[Record], failure: str | None) -> None:
        if bool(failure) != (("disk", "journal") in self.referee.faults):
            self.trouble("disk", "journal", failure)
        if failure:
            records = [each | {"saved": False} for each in records]
        for listener in self.on_saved if records else ():
            listener(records)
        for each in records:
            if each["event"] == "fault":
                _log.log(logging.WARNING if each["active"] else logging.INFO, each["message"])
            elif each["event"] == "powering_off":
                for power_off in self.on_power_off:
                    power_off()

    def _sleep_until(self, due: float) -> None:
        # A timer that is now too early is left to fire: cheaper than moving it at each edge.
        if due < self._timer_due:
            if self._timer:
                self._timer.cancel()
            self._timer_due = due
            self._timer = self.clock.call_at(self._epoch + due + 2 * _TICK, self._ring)

    def _ring(self) -> None:
        self._timer, self._timer_due = None, math.inf
        self._step()
