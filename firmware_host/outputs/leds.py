"""The lights, as an output: a strip, or plain LEDs that take the same frames.

The LED strip, through Adafruit's two NeoPixel libraries.

Sends frames to the strip on a thread of its own, so that no LED can hold up the game.

Plain LEDs, each on a pin of its own. They take frames as a strip does.
"""

import asyncio
import fcntl
import os
import struct
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, contextmanager
from functools import partial
from importlib import import_module
from io import FileIO
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from gpiozero import LED, Factory

from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.output import Output
from firmware_host.errors import UserError
from firmware_host.inputs.pin_backends import INSTALL_EXTRA
from firmware_host.lights.palette import Frame
from firmware_host.pi import ROOT
from firmware_host.table.pins import number_of
from firmware_host.table.schema import Lights

Show = Callable[[Frame], None]
OpenStrip = Callable[[Lights], AbstractContextManager[Show]]

LIBRARIES = {"spi": "neopixel_spi", "pwm": "neopixel"}

_SPI_HZ = 6_400_000  # Eight SPI bits make one bit on the strip's 800 kHz wire.
_RESET_S = 300e-6  # Newer WS2812Bs need 280 µs of silence; the library's default is 80.
_SET_MODE, _SET_SPEED = 0x40016B01, 0x40046B04  # From <linux/spi/spidev.h>.


class _SpiBus:
    """The part of `busio.SPI` that NeoPixel_SPI uses: one system call a frame.

    Blinka's own bus would cut a frame that is too long into pieces, and garble it without a word.
    """

    def __init__(self, device: FileIO) -> None:
        self.write = device.write
        fcntl.ioctl(device, _SET_MODE, bytes(1))
        fcntl.ioctl(device, _SET_SPEED, struct.pack("I", _SPI_HZ))

    def try_lock(self) -> bool:
        return True

    def configure(self, **_: int) -> None:
        """Called before every write, with the settings that were made once above."""

    def unlock(self) -> None:
        pass


@contextmanager
def open_strip(lights: Lights, root: Path = ROOT) -> Iterator[Show]:
    """Leaving does not touch the strip: rpi_ws281x crashes if it is used after a failure."""
    library = load_library(LIBRARIES[lights.driver])
    settings = {"n": lights.pixels, "pixel_order": lights.order, "auto_write": False}
    if lights.driver == "pwm":
        pin = getattr(load_library("board"), f"D{number_of(lights.pin)}")
        yield _shower(library.NeoPixel(pin, **settings))
        return
    with FileIO(spi_device(root), "r+") as device:
        bus = _SpiBus(device)
        yield _shower(library.NeoPixel_SPI(bus, frequency=_SPI_HZ, reset_time=_RESET_S, **settings))


def load_library(name: str) -> ModuleType:
    os.environ["BLINKA_SKIP_DEPENDENCY_CHECK"] = "1"  # Or it may wait for an answer on stdin.
    try:
        return import_module(name)
    except ImportError as error:
        raise UserError(name, f"it cannot be loaded ({error})", INSTALL_EXTRA) from error
    except (RuntimeError, OSError) as error:
        cure = "Run `tableref doctor`, and see docs/pi.md for what each driver needs."
        raise UserError(name, f"Blinka cannot drive this board ({error})", cure) from error


def spi_device(root: Path = ROOT) -> Path:
    device = root / "dev/spidev0.0"
    if not device.exists():
        raise UserError(
            device, "SPI is off", "Run `sudo raspi-config nonint do_spi 0`, and reboot."
        )
    return device


def _shower(pixels: Any) -> Show:
    def show(frame: Frame) -> None:
        pixels[:] = frame
        pixels.show()

    return show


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


class _Strip(Output):
    def __init__(self, writer: StripWriter) -> None:
        self._writer = writer

    def on_frame(self, frame: Frame) -> None:
        self._writer.show(frame)


@asynccontextmanager
async def drive_strip(daemon: Daemon, open_strip: OpenStrip = open_strip) -> AsyncIterator[None]:
    on_fault = partial(daemon.report_fault, "lights", "strip")
    writer = StripWriter(daemon.table.lights, on_fault, open_strip)
    try:
        with daemon.attached(_Strip(writer)):
            yield
    finally:
        await asyncio.to_thread(writer.close)


@contextmanager
def open_leds(factory: Factory, lights: Lights) -> Iterator[Show]:
    """An LED is on while its pixel is anything but black."""
    with ExitStack() as stack:
        leds = [stack.enter_context(LED(pin, pin_factory=factory)) for pin in lights.led_pins]

        def show(frame: Frame) -> None:
            for led, pixel in zip(leds, frame, strict=True):
                led.value = any(pixel)

        yield show


@contextmanager
def light_pin(factory: Factory, pin: str) -> Iterator[bool]:
    """Light whatever is on a pin. False means that something holds it low, so it was let go."""
    with LED(pin, initial_value=True, pin_factory=factory) as led:
        if not (rose := bool(led.pin.state)):
            led.close()
        yield rose
