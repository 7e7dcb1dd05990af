"""The real firmware under real MicroPython, and the cables between it and a host."""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import threading
import time
import tty
from pathlib import Path
from random import Random

from firmware_host.sim.node import mangle
from tests.support import ROOT, free_port, require

FIRMWARE = ROOT / "hardware" / "node"
STAND_INS = Path(__file__).with_name("board")
WIFI = {"ssid": "Home", "password": "open sesame", "hostname": "tableref-test"}
GRAY = ((0, 0), (1, 0), (1, 1), (0, 1))


def start_micropython(flash, stdio, *arguments, wifi, **settings):
    """A plain Pico, or a Pico W, whose files are in the folder `flash`."""
    return subprocess.Popen(
        # A Pico W has about 170 kB of heap, and objects here are twice the size.
        [require("micropython"), "-X", "heapsize=300k", *arguments],
        cwd=flash,
        env={"MICROPYPATH": str(STAND_INS), "BOARD": "pico_w" if wifi else "pico", **settings},
        stdin=stdio,
        stdout=stdio,
        stderr=stdio,
    )


class Pico:
    """`usb` is the far end of its USB serial port. With a key, it is a Pico W.

    Its flash is `folder / name`, which is given the firmware unless it has been installed there.
    """

    def __init__(self, folder, name, key=None):
        self.folder, self._wifi = folder / name, bool(key)
        self.tcp_port = free_port()
        if not self.folder.exists():
            shutil.copytree(FIRMWARE, self.folder)
            settings = {"key": key, "port": self.tcp_port, "wifi": WIFI} if key else {}
            (self.folder / "node.json").write_text(json.dumps({"name": name, **settings}))
        self.usb, self._stdio = socket.socketpair()
        self._values = {}
        self._phases = {}
        self.power_on()

    def power_on(self):
        (self.folder / "script").write_text("")
        self.play((0, *what, value) for what, value in list(self._values.items()))
        program = STAND_INS / "power_on.py"
        self.process = start_micropython(self.folder, self._stdio, program, wifi=self._wifi)

    def power_off(self):
        self.process.kill()
        self.process.wait()

    def reboot(self):
        self.power_off()
        self._stdio.sendall(b"\x00\xff\xfeMPY: soft reb")
        self.power_on()

    def close(self):
        self.power_off()
        self.usb.close()
        self._stdio.close()

    def play(self, steps):
        """Each step is (seconds after the one before, kind, pin, value): see board/world.py."""
        script = ""
        for delay, kind, number, value in steps:
            self._values[kind, number] = value
            script += f"{round(delay * 1e6)} {kind} {number} {value}\n"
        with (self.folder / "script").open("a") as file:
            file.write(script)

    def set(self, kind, number, value):
        self.play([(0, kind, number, value)])

    def pulse(self, pin, seconds):
        self.play([(0, "pin", pin, 0), (seconds, "pin", pin, 1)])

    def roll(self, a, b, edges, rate=500):
        steps, phase = [], self._phases.get(a, 2)
        for _ in range(abs(edges)):
            before, phase = GRAY[phase], (phase + (1 if edges > 0 else -1)) % 4
            moved = int(before[0] == GRAY[phase][0])
            steps.append((1 / rate, "pin", (a, b)[moved], GRAY[phase][moved]))
        self._phases[a] = phase
        self.play(steps)


class _Cable:
    """Carries lines both ways on a thread, and spoils a share of them."""

    def __init__(self, pico):
        self.damage = 0.0
        self.spoilt = 0
        self.to_node = b""
        self._pico = pico
        self._rng = Random(4)
        self._routes = {}
        self._partial = {}
        self._lock = threading.Lock()
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.replug()
        self._thread.start()

    def close(self):
        self._running = False
        self._thread.join()
        self.unplug()

    def _run(self):
        while self._running:
            with self._lock:
                self._attend()
                for source in select.select(list(self._routes), [], [], 0)[0]:
                    self._carry(source)
            time.sleep(0.002)

    def _attend(self):
        pass

    def _carry(self, source):
        if source not in self._routes:
            return
        try:
            data = os.read(source, 4096)
        except OSError:
            data = b""
        if not data:
            self._hang_up()
            return
        *lines, self._partial[source] = (self._partial.get(source, b"") + data).split(b"\n")
        for line in (line + b"\n" for line in lines):
            if source == self._host_end:
                self.to_node += line
            if self._rng.random() < self.damage:
                self.spoilt += 1
                line = mangle(line, self._rng)
            if self._routes[source] is not None:
                with contextlib.suppress(OSError):
                    os.write(self._routes[source], line)


class UsbCable(_Cable):
    """A pty that appears as the next free ttyACMn in `folder` each time that it is plugged in."""

    def __init__(self, pico, folder):
        self._folder = folder
        self._held = []
        self.path = self._host_end = None
        super().__init__(pico)

    def replug(self, number=None):
        with self._lock:
            master, slave = os.openpty()
            tty.setraw(slave)
            os.set_blocking(master, False)
            # Held to the end, so that the number never passes to some other program's terminal.
            self._held.append(slave)
            names = [f"ttyACM{n}" for n in (range(9) if number is None else [number])]
            self.path = next(p for name in names if not (p := self._folder / name).is_symlink())
            self.path.symlink_to(os.ttyname(slave))
            self._host_end = master
            self._routes = {master: self._pico.usb.fileno(), self._pico.usb.fileno(): master}

    def unplug(self):
        with self._lock:
            self._hang_up()

    def close(self):
        super().close()
        for slave in self._held:
            os.close(slave)

    def _hang_up(self):
        if self._host_end is not None:
            self.path.unlink()
            os.close(self._host_end)
        self._host_end, self._routes = None, {self._pico.usb.fileno(): None}


class WifiCable(_Cable):
    """A relay on loopback. Unplugged, it holds the data up and hangs up on nobody, like TCP."""

    def __init__(self, pico):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.url = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets = []
        self._held_up = {}
        self._host_end = None
        super().__init__(pico)

    def replug(self):
        with self._lock:
            self._plugged, self._routes = True, self._held_up

    def unplug(self):
        with self._lock:
            self._plugged, self._held_up, self._routes = False, self._routes, {}

    def close(self):
        super().close()
        for each in [self._listener, *self._sockets]:
            each.close()

    def _attend(self):
        with contextlib.suppress(OSError):
            self._pico.usb.recv(4096, socket.MSG_DONTWAIT)
        with contextlib.suppress(OSError):
            host = self._listener.accept()[0]
            if not self._plugged:
                host.close()
                return
            self._sockets.append(host)
            node = socket.create_connection(("127.0.0.1", self._pico.tcp_port))
            self._sockets.append(node)
            for end in (host, node):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._host_end = host.fileno()
            self._routes = {host.fileno(): node.fileno(), node.fileno(): host.fileno()}

    def _hang_up(self):
        for end in self._sockets[-2:]:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self._routes = {}
