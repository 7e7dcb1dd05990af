"""Things that take time are generators that yield their pauses, so they run on any clock."""

from collections.abc import Callable, Generator

from firmware_host.daemon.clock import Clock

Script = Generator[float, None, None]


class Performance:
    """One script, under way."""

    def __init__(
        self, clock: Clock, script: Script, then: Callable[[], object] = lambda: None
    ) -> None:
        self.done = False
        self._clock = clock
        self._script = script
        self._then = then
        self._timer = clock.call_at(clock.time(), self._resume)

    def stop(self) -> None:
        self._timer.cancel()
        self._script.close()
        self.done = True

    def _resume(self) -> None:
        pause = next(self._script, None)
        if pause is None:
            self.done = True
            self._then()
        else:
            self._timer = self._clock.call_at(self._clock.time() + pause, self._resume)
