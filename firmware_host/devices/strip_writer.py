"""Sends frames to the strip on a thread of its own, so that no LED can hold up the game."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from firmware_host.devices.strip import Frame, OpenStrip, Show, open_strip
from firmware_host.errors import UserError
from firmware_host.table.schema import Lights

_FIRST_RETRY_S = 0.5  # At boot, udev may not yet have given us the device.
_LONGEST_RETRY_S = 60
_GOODBYE_S = 5
_HEAD_START_S = 0.0002
"""The caller lets go of the interpreter, or a frame would wait for all that it does next."""


class StripWriter:
    """Only the latest frame is sent. `on_fault` gets a message, then None on recovery."""

    def __init__(
        self,
        lights: Lights,
        on_fault: Callable[[str | None], None],
        open_strip: OpenStrip = open_strip,
    ) -> None:
        self._lights = lights
        self._on_fault = on_fault
        self._open_strip = open_strip
        self._dark = ((0, 0, 0),) * lights.pixels
        self._frame: Frame = self._dark
        self._fault: str | None = None
        self._news: SimpleQueue[None] = SimpleQueue()  # It wakes a thread sooner than an Event.
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="strip", daemon=True)
        self._thread.start()

    def show(self, frame: Frame) -> None:
        self._frame = frame
        if self._news.empty():
            self._news.put(None)
        time.sleep(_HEAD_START_S)

    def close(self) -> None:
        """Turn the LEDs off: left alone, they would keep their last colours."""
        self._closing.set()
        self._news.put(None)
        self._thread.join(_GOODBYE_S)

    def _run(self) -> None:
        pause = _FIRST_RETRY_S
        while True:
            try:
                with self._open_strip(self._lights) as show:
                    self._send_until_closed(show)
                return
            except UserError as error:
                self._report(f"The lights are off. {error}")
            except Exception as error:  # noqa: BLE001 (whatever it is, the game goes on)
                self._report(f"The lights are off: {error}. Run `tableref doctor`.")
            # After one failure, a second try with rpi_ws281x is a segmentation fault.
            if self._lights.driver == "pwm" or self._closing.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_RETRY_S)

    def _send_until_closed(self, show: Show) -> None:
        while not self._closing.is_set():
            show(self._frame)
            self._report(None)
            self._news.get()
        show(self._dark)

    def _report(self, fault: str | None) -> None:
        if fault != self._fault and not self._closing.is_set():
            self._fault = fault
            self._on_fault(fault)
