"""Keyboards, arcade encoders and other switches on USB, as an input source.

Each key is a pin that is low while any device holds it down. They are read through the kernel's
evdev interface: the `evdev` package would need a compiler, and a table asks only four things.
"""

import asyncio
import fcntl
import os
import struct
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, closing, suppress
from io import FileIO
from pathlib import Path

from firmware_host.inputs import Edge, Inbox
from firmware_host.inputs.devices import Faults
from firmware_host.pi import ROOT
from firmware_host.table.pins import is_key, key_codes

_SEARCH_S = 1.0

# From the kernel's <linux/input.h>.
_EVENT = struct.Struct("llHHi")
_EV_SYN, _EV_KEY, _SYN_DROPPED, _REPEAT = 0, 1, 3, 2
_GET_ID, _GET_KEYS, _GET_HELD, _SET_CLOCK = 0x80084502, 0x80604521, 0x80604518, 0x400445A0
_KEY_BYTES = 96
_BUS_CEC = 0x1E


@asynccontextmanager
async def read_keys(
    inbox: Inbox, more: Iterable[str] = (), root: Path = ROOT
) -> AsyncIterator[None]:
    """Feed the inbox with the table's keys, and any `more`. Devices may come and go at any time."""
    with closing(_Keys(inbox, [*inbox.table.keys, *more], root)):
        yield


class _Keys:
    def __init__(self, inbox: Inbox, keys: list[str], root: Path) -> None:
        self._inbox = inbox
        self._root = root
        self._names = {key_codes()[key]: key for key in reversed(keys)}
        self._devices: dict[Path, KeyDevice] = {}
        self._tried: dict[Path, int] = {}
        self._down: set[int] = set()
        self._faults = Faults(inbox.submit, inbox.now)
        self._loop = asyncio.get_running_loop()
        self._search()

    def close(self) -> None:
        self._timer.cancel()
        for path in list(self._devices):
            self._drop(path)

    def _search(self) -> None:
        for path in input_devices(self._root):
            with suppress(OSError):
                # The time moves when a device is plugged in, and when udev lets us read it.
                changed = path.stat().st_ctime_ns
                if path not in self._devices and self._tried.get(path) != changed:
                    self._tried[path] = changed
                    self._open(path)
        self._report_missing()
        self._timer: asyncio.TimerHandle = self._loop.call_later(_SEARCH_S, self._search)

    def _open(self, path: Path) -> None:
        device = KeyDevice(path)
        if device.codes.isdisjoint(self._names):
            device.close()
            return
        self._devices[path] = device
        self._loop.add_reader(device.file, self._read, path)

    def _read(self, path: Path) -> None:
        try:
            for at in self._devices[path].changes():
                self._send_edges(self._inbox.now() - (time.monotonic() - at))
        except OSError:  # It has been unplugged, perhaps with a key down.
            self._drop(path)
            self._send_edges(self._inbox.now())

    def _drop(self, path: Path) -> None:
        device = self._devices.pop(path)
        self._loop.remove_reader(device.file)
        device.close()

    def _send_edges(self, t: float) -> None:
        down = {code for it in self._devices.values() for code in it.held if code in self._names}
        for code in sorted(down ^ self._down):
            self._inbox.submit(Edge(t, self._names[code], int(code not in down)))
        self._down = down

    def _report_missing(self) -> None:
        offered = {code for device in self._devices.values() for code in device.codes}
        for key, name in self._inbox.table.switches.items():
            if is_key(key):
                found = key_codes()[key] in offered
                message = None if found else f"No USB device has the {name} ({key}). Plug it in."
                self._faults.report("key_missing", key, message)


def input_devices(root: Path) -> list[Path]:
    return sorted((root / "dev/input").glob("event*"))


class KeyDevice:
    """One input device. It is not grabbed, so a keyboard can still log in. Raises OSError."""

    def __init__(self, path: Path) -> None:
        self.file = FileIO(path, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
        self.held: set[int] = set()
        try:
            fcntl.ioctl(self.file, _SET_CLOCK, struct.pack("i", time.CLOCK_MONOTONIC))
            (bus,) = struct.unpack("H6x", fcntl.ioctl(self.file, _GET_ID, bytes(8)))
            # Each of a Pi's HDMI sockets offers the keys of a television's remote control.
            self.codes = set() if bus == _BUS_CEC else self._ask(_GET_KEYS)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self.file.close()

    def changes(self) -> Iterator[float]:
        """Bring `held` up to date a step at a time, giving each step's `time.monotonic()`."""
        data = self.file.read(64 * _EVENT.size) or b""
        for seconds, microseconds, kind, code, value in _EVENT.iter_unpack(data):
            if (kind, code) == (_EV_SYN, _SYN_DROPPED):
                self.held = self._ask(_GET_HELD)
            elif kind == _EV_KEY and value != _REPEAT:
                self.held = self.held | {code} if value else self.held - {code}
            else:
                continue
            yield seconds + microseconds / 1e6

    def _ask(self, request: int) -> set[int]:
        bits = int.from_bytes(fcntl.ioctl(self.file, request, bytes(_KEY_BYTES)), "little")
        return {code for code in range(8 * _KEY_BYTES) if bits >> code & 1}
