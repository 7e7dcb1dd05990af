"""The ports that a node may be on: finding them, and using them without blocking the loop."""

import asyncio
import contextlib
import os
import re
import termios
import time
from collections.abc import AsyncIterator, Callable, Generator
from pathlib import Path

import serial
from serial.urlhandler import protocol_socket

from firmware_host.table.schema import Node

_USUAL_PORT = "/dev/ttyACM0"
_LEAVE_RAW_MODE, _SOFT_RESET = b"\r\x02", b"\x04"

# pyserial would wait 5 s for a node that is off, by when TCP is retrying only every few seconds.
protocol_socket.POLL_TIMEOUT = 1


class SerialPort:
    """An open serial device or `socket://` URL.

    It uses the descriptor itself, since pyserial's `write` can spin when the buffer is full.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._loop = asyncio.get_running_loop()
        self.ended: asyncio.Future[None] = self._loop.create_future()
        """Done when the device is unplugged, or the other end hangs up."""

    def listen(self, on_data: Callable[[bytes], None]) -> None:
        self._loop.add_reader(self._descriptor, self._read, on_data)

    def write(self, data: bytes) -> None:
        """What does not fit is dropped, as any line may be. Reading notices a dead port."""
        if data:
            with contextlib.suppress(OSError):
                os.write(self._descriptor, data)

    def end(self) -> None:
        self._loop.remove_reader(self._descriptor)
        if not self.ended.done():
            self.ended.set_result(None)

    def _read(self, on_data: Callable[[bytes], None]) -> None:
        try:
            data = os.read(self._descriptor, 4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            on_data(data)
        else:
            self.end()


@contextlib.asynccontextmanager
async def open_port(address: str) -> AsyncIterator[SerialPort]:
    """Open a port. Raises OSError, whatever pyserial's reason for failing."""
    # Opening and closing both block: for a name's look-up, a connection or unsent bytes.
    device = await asyncio.to_thread(_open, address)
    port = SerialPort(device.fileno())
    try:
        yield port
    finally:
        port.end()
        await asyncio.to_thread(_close, device)


def _open(address: str) -> serial.Serial:
    try:
        return serial.serial_for_url(address, baudrate=115200, exclusive=True)
    except (ValueError, termios.error) as error:
        raise OSError(str(error)) from error


def _close(device: serial.Serial) -> None:
    # Linux would wait 30 s for a board that has stopped reading to take what is queued.
    with contextlib.suppress(OSError, termios.error):
        device.reset_output_buffer()
    with contextlib.suppress(OSError):
        device.close()


def named_port(node: Node) -> str | None:
    """The table file's port, if it is there. Links are followed, so a device has one name."""
    if node.port is None or node.wireless:
        return node.port
    return os.path.realpath(node.port) if os.access(node.port, os.F_OK) else None


def similar_ports(node: Node) -> list[str]:
    """The USB serial ports that differ from the node's only in number.

    Other kinds are never searched: greeting a console or a modem could do harm.
    """
    port = _USUAL_PORT if node.port is None or node.port.startswith("/dev/serial/") else node.port
    if node.wireless or not (kind := re.fullmatch(r"(.*/)(ttyACM|ttyUSB)\d+", port)):
        return []
    return [os.path.realpath(path) for path in Path(kind[1]).glob(f"{kind[2]}*")]


def plugged_in_at(address: str) -> int | None:
    """A stamp that changes when the device is plugged in again."""
    try:
        return Path(address).stat().st_ctime_ns
    except OSError:
        return None


def soft_reset(address: str, listen_s: float) -> Generator[bytes, None, None]:
    """Start the main.py of a board that is at its prompt, and give what it prints as it comes.

    A hard reset would take the USB port away, and the board's first words with it.
    Raises OSError if the port cannot be opened, or goes away.
    """
    with serial.Serial(address, 115200, timeout=0.1, write_timeout=listen_s) as port:
        port.write(_LEAVE_RAW_MODE + _SOFT_RESET)
        deadline = time.monotonic() + listen_s
        while time.monotonic() < deadline:
            yield port.read(port.in_waiting or 1)
