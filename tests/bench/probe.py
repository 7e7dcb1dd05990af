"""What runs inside each measured program, whichever it is. It imports next to nothing."""

import math
import os
import time
from pathlib import Path

ORDERS = 0
"""The standard input, on which the benchmark sends one letter at a time."""
PRESS, RELEASE, RELEASE_IN_THREAD, REPORT = "prt?"
ANSWER, CALL, SPIN, SPIN_UNHEARD = "acsu"
_EDGES = 128
"""Orders from here up each set one pin's level."""


def edge_order(number, level):
    return chr(_EDGES + 2 * number + level)


def edge_in(order):
    """The pin and level that an order asks for, or None."""
    number, level = divmod(ord(order or " ") - _EDGES, 2)
    return (f"GPIO{number}", level) if number >= 0 else None


def report(*figures):
    os.write(int(os.environ["BENCH_REPORTS"]), f"{' '.join(map(str, figures))}\n".encode())


def megabytes(pid, field="VmRSS"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


class Stopwatch:
    """Starts at an edge. It is read only later, so that reporting is not timed."""

    def __init__(self):
        self._started, self._laps = 0.0, {}

    def start(self):
        self._laps = {}
        self._started = time.perf_counter()

    def lap(self, name):
        self._laps.setdefault(name, time.perf_counter())

    def milliseconds(self, name):
        return (self._laps.get(name, math.nan) - self._started) * 1000


def count_changed(before, after):
    return sum(old != new for old, new in zip(before, after, strict=True))
