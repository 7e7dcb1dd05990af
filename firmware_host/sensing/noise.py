"""Keeps glints, ringing comparators and dappled shade from passing for play.

Noise that is too brief to be a turtle is taken out by `NoiseFilter`. Longer flickers look like a
turtle one at a time, so `Flicker` knows them by the way in which they keep coming.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from firmware_host.events import Fault
from firmware_host.sensing.health import is_known
from firmware_host.sensing.sensor import NEVER, Sensor, Signal, Signals
from firmware_host.table.pins import Pin
from firmware_host.table.schema import Table

_FAULT = "beam_noisy"
_CURE = "Shade it from the sun and from lamps, and check for a loose wire."
_CALM_S = 30.0
"""A fault is over when there has been no noise for this long."""

_STEADY_S = 0.004
"""A turtle of 30 mm would need 7.5 m/s to pass a beam in this time, and a hard flick has 2."""
_LONGEST_RINGING_S = 0.05
_MANY_GLINTS = 20
_GLINT_FADES_S = 20.0
_CHATTER_GLINTS, _CHATTER_GAP_S = 5, 0.1
"""So many glints in a row, this close, are chatter. A node thins chatter to 50 a second."""

_BLINK_S = 0.11
_LONGEST_BLINK_S = 1.0
_MANY_BLINKS = 2
_BLINKS_KEPT = 50
_PAUSE = 7.0
"""A pause of this many usual gaps ends a spell. Chance gives one in about a thousand gaps."""
_LONGEST_PAUSE_S = 4.0
"""Any longer pause ends one too, so that play itself cannot keep a spell going."""
_LEAD_IN_S = 0.5
"""This is added to a spell's length, so that even its first blink has a usual gap."""
_LONG_SPELL_S = 30.0
"""A child seldom splashes about in the lake for this long without a pause."""


@dataclass
class _Change:
    """A run of one pin's edges, which is not believed until it has settled."""

    pin: str
    began: float
    settles: float
    levels: list[bool]


class NoiseFilter(Sensor):
    """Gives a sensor only the changes that last for `_STEADY_S`, each at the time that it began.

    The sensor's timers wait while an earlier change is in doubt. A pin that never settles, or
    never stops glinting, has all its edges passed on, so that the sensor can name it and leave it
    out. A pin that only glints often is named here, and stays in use.
    """

    def __init__(self, sensor: Sensor, table: Table, known: Collection[Fault] = ()) -> None:
        super().__init__(sensor.pins)
        self._sensor = sensor
        self._table = table
        self._believed: dict[str, bool] = {}
        self._changes: deque[_Change] = deque()
        self._glints = dict.fromkeys(self.pins, (0.0, 0.0))
        """How many each pin has had lately, and when it had the last."""
        self._in_a_row = dict.fromkeys(self.pins, 0)
        self._calm_at = {pin: NEVER for pin in self.pins if is_known(known, _FAULT, pin)}
        """For each pin that has been named."""

    @property
    def busy(self) -> bool:
        return bool(self._changes)

    @property
    def deadline(self) -> float:  # type: ignore[override]
        """It is worked out each time, since the sensor's own can change behind the filter."""
        timer = self._sensor.deadline
        if not self._changes:
            return min((timer, *self._calm_at.values()))
        oldest = self._changes[0]
        return timer if timer <= oldest.began else oldest.settles

    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        self._believed = dict(active)
        self._calm_at = dict.fromkeys(self._calm_at, t + _CALM_S)
        return self._sensor.sync(t, active)

    def edge(self, t: float, pin: str, active: bool) -> Signals:
        for change in self._changes:
            if change.pin == pin and t < change.settles:
                change.settles = min(t + _STEADY_S, change.began + _LONGEST_RINGING_S)
                change.levels.append(active)
                return ()
        self._changes.append(_Change(pin, t, t + _STEADY_S, [active]))
        return ()

    def expire(self, t: float) -> Signals:
        if self._changes and self._changes[0].began < self._sensor.deadline:
            return self._settle(self._changes.popleft())
        if self._sensor.deadline <= t:
            return self._sensor.expire(t)
        pin = min(self._calm_at, key=self._calm_at.__getitem__)
        del self._calm_at[pin]
        return [Fault(_FAULT, pin, False, f"{self._called(pin)} is steady again.")]

    def interrupt(self) -> Signals:
        self._changes.clear()
        return self._sensor.interrupt()

    def _settle(self, change: _Change) -> Signals:
        t, pin, active = change.began, change.pin, change.levels[-1]
        before, self._believed[pin] = self._believed[pin], active
        if active == before:
            close = t - self._glints[pin][1] <= _CHATTER_GAP_S
            self._in_a_row[pin] = self._in_a_row[pin] + 1 if close else 1
        chatters = active == before and self._in_a_row[pin] >= _CHATTER_GLINTS
        if chatters or change.settles == t + _LONGEST_RINGING_S:
            self._glints[pin] = self._glints[pin][0], t
            return [each for level in change.levels for each in self._sensor.edge(t, pin, level)]
        return self._glint(t, pin) if active == before else self._sensor.edge(t, pin, active)

    def _glint(self, t: float, pin: str) -> list[Signal]:
        count, last = self._glints[pin]
        count = min(_MANY_GLINTS, max(0.0, count - (t - last) / _GLINT_FADES_S) + 1)
        self._glints[pin] = count, t
        if count < _MANY_GLINTS and pin not in self._calm_at:
            return []
        was_named, self._calm_at[pin] = pin in self._calm_at, t + _CALM_S
        message = f"{self._called(pin)} keeps blinking, but is still in use. {_CURE}"
        return [] if was_named else [Fault(_FAULT, pin, True, message)]

    def _called(self, pin: str) -> str:
        return f"{self._table.switches[Pin(pin)].capitalize()} ({pin})"


class _Blink(NamedTuple):
    t: float
    pin: str
    weight: float


class Flicker:
    """Follows the spell of blinks that no play explains, in the lake's beams and the river's.

    A blink is a change that is undone within `_BLINK_S`. A hand that reaches in stays longer, so it
    counts for much less. A turtle makes about one in each beam, and then there is a pause. Shade
    blinks again and again, and never pauses for much longer than it usually does.
    """

    def __init__(self, known: Collection[Fault]) -> None:
        self.deadline = NEVER
        self._named = is_known(known, _FAULT, "lake")
        self._changed: set[str] = set()
        """The pins that differ from what they were just before `_changed_at`."""
        self._changed_at = self._began = -NEVER
        self._blinks: deque[_Blink] = deque(maxlen=_BLINKS_KEPT)

    def goes_on(self, t: float, with_a_turtle: bool = False) -> bool:
        """Whether there have been more blinks than one loose wire, and maybe a turtle, explain."""
        if self._paused(t):
            return False
        weights: defaultdict[str, float] = defaultdict(float)
        for blink in self._blinks:
            weights[blink.pin] += blink.weight
        others = sorted(weights.values())[:-1]
        return sum(max(0, weight - with_a_turtle) for weight in others) >= _MANY_BLINKS

    def sync(self, t: float) -> None:
        self.deadline = t + _CALM_S if self._named else NEVER

    def edge(self, t: float, pin: str) -> list[Fault]:
        if not self._changed or t - self._changed_at > _LONGEST_BLINK_S:
            self._changed, self._changed_at = set(), t
        self._changed ^= {pin}
        if self._changed:
            return []
        if self._paused(t):
            self._began = t
            self._blinks.clear()
        self._blinks.append(_Blink(t, pin, (_BLINK_S / max(_BLINK_S, t - self._changed_at)) ** 2))
        return self._name(t) if self._named or t - self._began >= _LONG_SPELL_S else []

    def explain(self, since: float) -> None:
        """Put the blinks from this time on down to play."""
        while self._blinks and self._blinks[-1].t >= since:
            self._blinks.pop()

    def expire(self) -> list[Fault]:
        self._named, self.deadline = False, NEVER
        return [Fault(_FAULT, "lake", False, "The lake's beams are steady again.")]

    def _name(self, t: float) -> list[Fault]:
        if not self.goes_on(t, with_a_turtle=True):
            return []
        was_named, self._named, self.deadline = self._named, True, t + _CALM_S
        message = f"The lake's beams keep flickering, so flicks may get no call. {_CURE}"
        return [] if was_named else [Fault(_FAULT, "lake", True, message)]

    def _paused(self, t: float) -> bool:
        if not self._blinks:
            return True
        first, last = self._blinks[0].t, self._blinks[-1].t
        usual_gap = (last - first + _LEAD_IN_S) / len(self._blinks)
        return t - last > min(_PAUSE * usual_gap, _LONGEST_PAUSE_S)
