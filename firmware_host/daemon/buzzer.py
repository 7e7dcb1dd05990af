"""The buzzer, as an output."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from firmware_host.daemon.clock import Timer
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.interfaces import Output
from firmware_host.devices.buzzer import Buzzer
from firmware_host.events import Speech
from firmware_host.sound.tunes import TUNES, Note

_BETWEEN: Note = 0, 0.12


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
