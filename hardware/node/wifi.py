"""TCP connections over Wi-Fi. Only a Pico W can import this: a plain Pico has no sockets."""

import errno
import select
import socket
from time import ticks_diff, ticks_ms

import network
from ports import Port
from wire import random_hex

_FAILED_MS = 5000
_STALLED_MS = 15_000
"""The radio can say "joining" for ever, both at the start and after losing its network."""
_WINDOW = 12
"""Lines to send unanswered. With 32 queued, even a non-blocking socket stalls for 10 s."""


class Client(Port):
    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self.challenge = random_hex(16)
        self._socket = connection
        self._unanswered = 0
        connection.setblocking(False)
        # Nagle's algorithm would hold a report back until the last was acknowledged.
        if hasattr(socket, "TCP_NODELAY"):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._readable = select.poll()
        self._readable.register(connection, select.POLLIN)

    def _read(self) -> bytes:
        if not self._readable.poll(0):
            return b""
        data = self._socket.recv(256)
        if not data:
            raise OSError(errno.ECONNRESET)
        self._unanswered = 0
        return data

    def write(self, line: bytes) -> None:
        """May drop the line: the host asks again for what it lacks."""
        if self._unanswered < _WINDOW:
            self._unanswered += 1
            try:
                self._socket.send(line)
            except OSError:
                return  # Reading notices a dead socket.

    def close(self) -> None:
        self._socket.close()


class Wifi:
    def __init__(self, settings: dict[str, str], port: int) -> None:
        self._settings = settings
        network.hostname(settings["hostname"])
        if "country" in settings:
            network.country(settings["country"])
        self._wlan = network.WLAN(network.STA_IF)
        self._wlan.active(True)
        self._wlan.config(pm=self._wlan.PM_NONE)  # A dozing radio is slow to hear the host.
        self._join()
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind(socket.getaddrinfo("0.0.0.0", port)[0][-1])
        self._listener.listen(2)
        self._listener.setblocking(False)
        self._readable = select.poll()
        self._readable.register(self._listener, select.POLLIN)

    def address(self) -> str | None:
        return self._wlan.ifconfig()[0] if self._wlan.isconnected() else None

    def accept(self) -> Client | None:
        """A new connection, if one is waiting. Also keeps the board on the network."""
        try:
            self._stay_joined()
            return Client(self._listener.accept()[0]) if self._readable.poll(0) else None
        except OSError:
            return None

    def _stay_joined(self) -> None:
        if self._wlan.isconnected():
            self._waiting_since = ticks_ms()
            return
        # Above 0 it is joining, or waiting for an address. Otherwise it has given up.
        patience = _STALLED_MS if self._wlan.status() > 0 else _FAILED_MS
        if ticks_diff(ticks_ms(), self._waiting_since) > patience:
            self._join()

    def _join(self) -> None:
        self._waiting_since = ticks_ms()
        self._wlan.connect(self._settings["ssid"], self._settings["password"])
