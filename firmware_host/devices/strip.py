"""The LED strip, through Adafruit's two NeoPixel libraries."""

import fcntl
import os
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from io import FileIO
from pathlib import Path
from types import ModuleType
from typing import Any

from firmware_host.devices.backends import INSTALL_EXTRA
from firmware_host.devices.pi import ROOT
from firmware_host.errors import UserError
from firmware_host.table.pins import number_of
from firmware_host.table.schema import Lights

Frame = Sequence[tuple[int, int, int]]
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
