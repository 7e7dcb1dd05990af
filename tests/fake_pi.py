"""A Pi in a folder. Only the lowest layer is replaced: ioctls, and lgpio's calls into C.

gpiozero, lgpio's Python and its thread, rpi-lgpio and the NeoPixel libraries are the real ones.
"""

import fcntl
import os
import struct
import sys
import time
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import pytest

from firmware_host.inputs.pin_backends import load_backend
from firmware_host.pi import PiModel
from tests.support import missing

ZERO_2, PI_3, PI_4, PI_5 = 0x902120, 0xA020D3, 0xC03114, 0xD04170
PULL_UP, PULL_DOWN, CLAIMED = 32, 64, 256


def decode_spi(transfer):
    """The bytes that a strip would read from one transfer, and the silence after them."""
    pulses = transfer.strip(b"\0")
    bits = "".join({0b11000000: "0", 0b11110000: "1"}[pulse] for pulse in pulses)
    return int(bits, 2).to_bytes(len(bits) // 8), len(transfer) - len(transfer.rstrip(b"\0"))


class FakePi:
    def __init__(self, root, monkeypatch):
        self.root = root
        self.monkeypatch = monkeypatch
        self.holders = {}
        self.spi_hz = None
        self.write("dev/gpiochip0", "raspberrypi-exp-gpio")
        self.write("dev/gpiochip2", "pinctrl-bcm2711")
        self.write("dev/spidev0.0", "")
        self.write("boot/firmware/config.txt", "core_freq=500\ncore_freq_min=500\n")
        self.be(PI_4)
        self._real_ioctl = fcntl.ioctl
        monkeypatch.setattr(fcntl, "ioctl", self._ioctl)
        self.lines = Lines(root, monkeypatch)

    def be(self, revision):
        self.write("proc/cpuinfo", f"processor\t: 0\nRevision\t: {revision:x}\n")
        self.monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: revision)
        self.monkeypatch.setenv("RPI_LGPIO_REVISION", f"{revision:x}")
        self.monkeypatch.setenv("RPI_LGPIO_CHIP", "0")

    def write(self, place, text):
        (self.root / place).parent.mkdir(parents=True, exist_ok=True)
        (self.root / place).write_text(text)

    def spi_frames(self, pixel_bytes):
        sent = (self.root / "dev/spidev0.0").read_bytes()
        size = 8 * pixel_bytes + 480
        return [decode_spi(sent[at : at + size])[0] for at in range(0, len(sent) - size + 1, size)]

    def _ioctl(self, file, request, argument=0, *rest):
        if not str(getattr(file, "name", "")).startswith(str(self.root)):
            return self._real_ioctl(file, request, argument, *rest)
        if request == 0x8044B401:
            return struct.pack("32s32sI", b"gpiochip", Path(file.name).read_bytes(), 58)
        if request == 0xC100B405:
            line = struct.unpack_from("I", argument, 64)[0]
            holder = self.holders.get(line, "").encode()
            return struct.pack("32s32sIIQ176x", b"", holder, line, 0, bool(holder))
        if request == 0x40046B04:
            (self.spi_hz,) = struct.unpack("I", argument)
        return argument


class Lines:
    """Stands in for lgpio's C library, and writes edges into its pipe as that would."""

    def __init__(self, folder, monkeypatch):
        if not find_spec("lgpio"):
            missing("lgpio is not installed")
        load_backend("lgpio", PiModel(PI_4))
        self.lgpio = sys.modules["lgpio"]
        self.chip = None
        self.modes, self.levels, self.debounce = {}, {}, {}
        os.mkfifo(folder / ".lgd-nfy9")
        self.pipe = os.open(folder / ".lgd-nfy9", os.O_RDWR)
        monkeypatch.setattr(self.lgpio, "_lgpio", self)
        with chdir(folder):
            self.thread = self.lgpio._callback_thread()
        monkeypatch.setattr(self.lgpio, "_notify_thread", self.thread)

    def edge(self, line, level, at=None):
        self.levels[line] = level
        stamp = time.monotonic_ns() if at is None else round(at * 1e9)
        os.write(self.pipe, struct.pack("QBBBBI", stamp, self.chip, line, level, 0, 0))

    def close(self):
        self.thread.stop()
        os.close(self.pipe)
        self.thread.join()

    def _notify_open(self):
        return 9

    def _gpiochip_open(self, chip):
        self.chip = chip
        return 0

    def _gpiochip_close(self, handle):
        self.modes.clear()
        return 0

    def _gpio_get_chip_info(self, handle):
        return [0, 58, "", ""]

    def _gpio_claim_input(self, handle, flags, line):
        self.modes[line] = flags | CLAIMED
        return 0

    def _gpio_claim_alert(self, handle, flags, edges, line, notify):
        return self._gpio_claim_input(handle, flags, line)

    def _gpio_free(self, handle, line):
        self.modes.pop(line, None)
        return 0

    def _gpio_get_mode(self, handle, line):
        return self.modes.get(line, 0)

    def _gpio_read(self, handle, line):
        return self.levels.get(line, int(bool(self.modes[line] & PULL_UP)))

    def _gpio_set_debounce_micros(self, handle, line, microseconds):
        self.debounce[line] = microseconds
        return 0

    def _error_text(self, code):
        return "GPIO busy"


@pytest.fixture
def pi(tmp_path, monkeypatch):
    fake = FakePi(tmp_path / "pi", monkeypatch)
    yield fake
    fake.lines.close()
