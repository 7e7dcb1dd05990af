"""A passive buzzer on one of the Pi's pins, as an output, and the tunes that it plays."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from gpiozero import Factory, PWMOutputDevice

from firmware_host.daemon.clock import Timer
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.output import Output
from firmware_host.events import Speech, Tune

_DUTY = (0.0, 0.05, 0.1, 0.25, 0.5)
"""For each volume. A square wave is loudest when it is high for half of the time."""

Note = tuple[int, float]
"""A pitch in hertz, or 0 for a rest, and its seconds."""

_C, _E, _G, _HIGH_C = 1047, 1319, 1568, 2093
_REST = 0, 0.05
_BETWEEN = 0, 0.12

TUNES: dict[Tune, tuple[Note, ...]] = {
    "beep": ((_G, 0.07),),
    "turn": ((_C, 0.06), (_G, 0.1)),
    "stop": ((_HIGH_C, 0.5),),
    "back": ((_G, 0.09), (_E, 0.09), (_C, 0.18)),
    # The zones have one, two and three notes, as their buttons have numbers.
    "miss": ((523, 0.35),),
    "edge": ((_E, 0.16), _REST, (_E, 0.16)),
    "centre": ((_E, 0.13), _REST, (_G, 0.13), _REST, (_HIGH_C, 0.26)),
    "no": ((392, 0.14), _REST, (311, 0.28)),
    "win": (
        *((_C, 0.12), (_E, 0.12), (_G, 0.12), (_HIGH_C, 0.25)),
        *(_REST, (_G, 0.12), (_HIGH_C, 0.5)),
    ),
}
"""The notes are high, where a small buzzer is loudest."""


class Buzzer:
    def __init__(self, factory: Factory, pin: str) -> None:
        self._device = PWMOutputDevice(pin, frequency=1000, pin_factory=factory)

    def sound(self, pitch: int, volume: int) -> None:
        """A pitch of 0 is silence, with the pin low."""
        if pitch:
            self._device.frequency = pitch
        self._device.value = _DUTY[volume] if pitch else 0

    def close(self) -> None:
        self._device.close()


class Tunes(Output):
    """Plays each phrase's tune. The pin is claimed for the first, and again after a failure."""

    def __init__(self, daemon: Daemon, open_buzzer: Callable[[], Buzzer]) -> None:
        self._daemon = daemon
        self._open_buzzer = open_buzzer
        self._buzzer: Buzzer | None = None
        self._notes: deque[Note] = deque()
        self._volume = 0
        self._timer: Timer | None = None

    def on_speech(self, speech: Speech) -> None:
        if speech.cuts:
            self._notes.clear()
        for tune in dict.fromkeys(each.tune for each in speech.phrases if each.tune):
            self._notes += (*TUNES[tune], _BETWEEN)
        self._volume = speech.volume
        if speech.cuts or not self._timer:
            self._next_note()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._notes.clear()
        buzzer, self._buzzer, self._timer = self._buzzer, None, None
        if buzzer:
            with suppress(Exception):  # The kernel frees the pin when the process ends.
                buzzer.close()

    def _next_note(self) -> None:
        clock = self._daemon.clock
        if self._timer:
            self._timer.cancel()
        pitch, seconds = self._notes.popleft() if self._notes else (0, 0)
        self._timer = clock.call_at(clock.time() + seconds, self._next_note) if seconds else None
        try:
            if not self._buzzer:
                self._buzzer = self._open_buzzer()
                self._report(None)
            self._buzzer.sound(pitch, self._volume)
        except Exception as error:  # noqa: BLE001 (each pin library has exceptions of its own)
            self.close()
            self._report(f"The buzzer is silent: {error}. Run `tableref doctor`.")

    def _report(self, message: str | None) -> None:
        self._daemon.report_fault("sound", str(self._daemon.table.sound.buzzer), message)


@asynccontextmanager
async def drive_buzzer(daemon: Daemon, open_buzzer: Callable[[], Buzzer]) -> AsyncIterator[None]:
    tunes = Tunes(daemon, open_buzzer)
    try:
        with daemon.attached(tunes):
            yield
    finally:
        tunes.close()
