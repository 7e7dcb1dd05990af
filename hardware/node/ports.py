"""The ways in, and the one that every board has: USB. None waits for a host that is not there."""

import select
import sys

from wire import MAX_LINE


class Port:
    challenge: str | None = None
    """What a host must sign with the key. Whoever holds the USB cable needs none."""

    def __init__(self) -> None:
        self._partial = b""

    def lines(self) -> list[bytes]:
        """The lines that have arrived. Raises OSError once the host has hung up."""
        lines = (self._partial + self._read()).split(b"\n")
        self._partial = lines.pop()[: MAX_LINE + 1]
        return [line for line in lines if len(line) <= MAX_LINE]

    def _read(self) -> bytes:
        raise NotImplementedError

    def write(self, line: bytes) -> None:
        raise NotImplementedError


class Usb(Port):
    def __init__(self) -> None:
        super().__init__()
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(sys.stdin, select.POLLIN)
        self._writable.register(sys.stdout, select.POLLOUT)
        self._last = b""

    def _read(self) -> bytes:
        data = b""
        while len(data) < 64 and _ready(self._readable, select.POLLIN):
            byte = sys.stdin.buffer.read(1)
            # Noise may hold a Ctrl-C. Straight after Enter, it is mpremote or a person.
            if self._last == b"\r" and byte == b"\x03":
                raise KeyboardInterrupt
            if not byte:
                break
            self._last = byte
            data += byte
        return data

    def write(self, line: bytes) -> None:
        if _ready(self._writable, select.POLLOUT):
            sys.stdout.buffer.write(line)


def _ready(poller: select.poll, event: int) -> bool:
    return any(ready[1] & event for ready in poller.poll(0))
