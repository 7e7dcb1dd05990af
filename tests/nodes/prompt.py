"""A Pico as `tableref node install` meets it: real MicroPython's prompt, on a pty."""

import contextlib
import os
import select
import threading
import tty

from tests.nodes.bench import STAND_INS, start_micropython


class PicoAtPrompt:
    """MicroPython on a PC exits where a board would reset, so this starts it again."""

    def __init__(self, flash, wifi=False):
        self.flash, self._wifi = flash, wifi
        self.flash.mkdir()
        (self.flash / "script").touch()
        self.said = b""
        self.hard_resets = 0
        self._usb, self._device = os.openpty()
        self._console, self._stdio = os.openpty()
        for end in (self._device, self._stdio):
            tty.setraw(end)
        os.set_blocking(self._usb, False)
        self.port = os.ttyname(self._device)
        self._running = True
        self._start_at_prompt()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self):
        self._running = False
        self._thread.join()
        self._process.kill()
        self._process.wait()
        for end in (self._usb, self._device, self._console, self._stdio):
            os.close(end)

    def _start(self, program):
        self._process = start_micropython(
            self.flash, self._stdio, "-i", STAND_INS / program, wifi=self._wifi, ANY_PORT="1"
        )

    def _start_at_prompt(self):
        self._start("boot.py")
        while not os.read(self._console, 4096).endswith(b">>> "):
            pass

    def _run(self):
        while self._running:
            ready = select.select([self._usb, self._console], [], [], 0.02)[0]
            if self._usb in ready:
                os.write(self._console, os.read(self._usb, 4096))
            if self._console in ready:
                self._say(os.read(self._console, 4096))
            elif self._process.poll() == 0:
                self._soft_reset()
            elif self._process.returncode:
                self.hard_resets += 1
                self._start("power_on.py")

    def _soft_reset(self):
        """From the raw prompt it returns there. From the usual one it runs main.py."""
        raw = self.said.rfind(b"raw REPL; CTRL-B") > self.said.rfind(b"\n>>> ")
        self._say(b"MPY: soft reboot\r\n")
        if raw:
            self._start_at_prompt()
            os.write(self._console, b"\x01")
        else:
            self._start("power_on.py")

    def _say(self, data):
        self.said += data
        with contextlib.suppress(BlockingIOError):
            os.write(self._usb, data)
