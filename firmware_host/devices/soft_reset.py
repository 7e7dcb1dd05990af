"""Restarting a MicroPython board while listening to it."""

import time
from collections.abc import Generator

import serial

_LEAVE_RAW_MODE, _SOFT_RESET = b"\r\x02", b"\x04"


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
