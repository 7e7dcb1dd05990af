"""The world outside a stand-in Pico. This folder runs under MicroPython, not pytest.

A test appends lines of `DELAY_US KIND NUMBER VALUE` to the file `script`. Each takes effect at its
own time, as a hard interrupt would, however late the process is scheduled.
"""

import micropython
import utime

PERIOD = 1 << 30
values = {"pin": {}, "angle": {}, "magnet": {}, "mv": {}, "wifi": {}}
handlers = {}
frozen_at = None

_script = open("script")  # noqa: PTH123, SIM115
_step = None
_start = utime.ticks_us() - (PERIOD - 2_000_000)  # The board's clock wraps two seconds in.


def now():
    """Microseconds, having played all that is due."""
    global frozen_at, _step, _start
    if frozen_at is not None:
        return frozen_at
    time = utime.ticks_us() - _start
    _step = _step or _next_step(time)
    while _step and _step[0] <= time:
        frozen_at, kind, number, value = _step
        if kind == "skip":
            _start -= value
        else:
            values["pin" if kind == "unseen" else kind][number] = value
        if kind == "pin" and number in handlers:
            handler, pin = handlers[number]
            micropython.heap_lock()  # A hard interrupt may not allocate.
            handler(pin)
            micropython.heap_unlock()
        _step = _next_step(frozen_at)
    frozen_at = None
    return time


def _next_step(after):
    line = _script.readline()
    if not line:
        return None
    while not line.endswith("\n"):  # The test is still writing it.
        line += _script.readline()
    delay, kind, number, value = line.split()
    return after + int(delay), kind, int(number), int(value)
