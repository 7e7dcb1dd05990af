"""USB keys, from pipes that stand in for input devices. tests/vm has the kernel's own."""

import asyncio
import fcntl
import os
import struct
import time
from pathlib import Path

import pytest

from firmware_host.inputs import keys
from firmware_host.inputs.keys import KeyDevice
from firmware_host.setup.bench import Probe
from firmware_host.table.loading import parse_table

SPACE, U, A = 57, 22, 30
TABLE = parse_table('[panel]\npass = "KEY_SPACE"\nundo = "KEY_U"')


class Usb:
    def __init__(self, root, monkeypatch):
        self.root, self.devices, self.unplugged = root, {}, set()
        self.probe = Probe(TABLE, {})
        (root / "dev/input").mkdir(parents=True)
        changes = KeyDevice.changes

        def changes_while_plugged_in(device):
            if os.fstat(device.file.fileno()).st_nlink == 0:
                raise OSError(19, "No such device")
            return changes(device)

        monkeypatch.setattr(KeyDevice, "changes", changes_while_plugged_in)
        monkeypatch.setattr(fcntl, "ioctl", self._ioctl)
        monkeypatch.setattr(keys, "_SEARCH_S", 0.005)

    def plug(self, number, *codes, bus=3):
        path = self.root / f"dev/input/event{number}"
        os.mkfifo(path)
        self.devices[number] = {"codes": codes, "bus": bus, "held": ()}
        self.devices[number]["pipe"] = os.open(path, os.O_RDWR)

    def unplug(self, number):
        (self.root / f"dev/input/event{number}").unlink()
        os.close(self.devices.pop(number)["pipe"])

    def send(self, number, code, value, kind=1, ago=0.0):
        stamp = divmod(round((time.monotonic() - ago) * 1e6), 10**6)
        os.write(self.devices[number]["pipe"], struct.pack("llHHi", *stamp, kind, code, value))

    async def edges(self, count):
        seen = []
        async with asyncio.timeout(30):
            while len(seen) < count:
                await asyncio.sleep(0.002)
                seen += self.probe.take().edges
        self.times = [edge.t for edge in seen]
        return [(edge.pin, edge.level) for edge in seen]

    def missing(self):
        return {subject for (_, subject), message in self.probe.faults.items() if message}

    async def until_missing(self, *names):
        async with asyncio.timeout(30):
            while self.missing() != set(names):  # noqa: ASYNC110
                await asyncio.sleep(0.002)

    def _ioctl(self, file, request, argument):
        device = self.devices[int(Path(file.name).name.removeprefix("event"))]
        if request == 0x80084502:
            return struct.pack("H6x", device["bus"])
        codes = device["held" if request == 0x80604518 else "codes"]
        return sum(1 << code for code in codes).to_bytes(96, "little")

    def run(self, play):
        async def reading():
            async with keys.read_keys(self.probe, root=self.root):
                await play()

        asyncio.run(reading())


@pytest.fixture
def usb(tmp_path, monkeypatch):
    usb = Usb(tmp_path, monkeypatch)
    yield usb
    for number in list(usb.devices):
        usb.unplug(number)


def test_a_hold_is_one_press_with_the_kernels_times_and_other_keys_are_not_heard(usb):
    async def play():
        for code, value, ago in [(A, 1, 4), (SPACE, 1, 3), (SPACE, 2, 2), (SPACE, 0, 0)]:
            usb.send(0, code, value, ago=ago)
        assert await usb.edges(2) == [("KEY_SPACE", 0), ("KEY_SPACE", 1)]
        assert usb.times[1] - usb.times[0] == pytest.approx(3, abs=0.5)

    usb.plug(0, SPACE, U, A)
    usb.run(play)


def test_unplugging_lets_go_of_a_key_and_plugging_in_again_brings_it_back(usb):
    async def play():
        assert usb.missing() == {"KEY_SPACE", "KEY_U"}  # A television's remote does not count.
        for _ in range(2):
            usb.plug(1, SPACE)
            await usb.until_missing("KEY_U")
            usb.send(1, SPACE, 1)
            assert await usb.edges(1) == [("KEY_SPACE", 0)]
            usb.unplug(1)
            assert await usb.edges(1) == [("KEY_SPACE", 1)]
            await usb.until_missing("KEY_SPACE", "KEY_U")

    usb.plug(0, SPACE, U, bus=0x1E)
    usb.run(play)


def test_a_key_is_down_while_any_device_holds_it_and_lost_events_are_made_up(usb):
    async def play():
        usb.send(0, SPACE, 1)
        assert await usb.edges(1) == [("KEY_SPACE", 0)]
        for code, value in [(SPACE, 1), (SPACE, 0), (U, 1)]:
            usb.send(1, code, value)
        assert await usb.edges(1) == [("KEY_U", 0)]
        usb.send(0, 3, 0, kind=0)  # SYN_DROPPED, and by now the key is up.
        assert await usb.edges(1) == [("KEY_SPACE", 1)]

    usb.plug(0, SPACE)
    usb.plug(1, SPACE, U)
    usb.run(play)
