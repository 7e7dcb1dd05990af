"""The world outside a stand-in Pico. This folder runs under MicroPython, not pytest.

A test appends lines of `DELAY_US KIND NUMBER VALUE` to the file `script`. Each takes effect at its
own time, however late the process is scheduled. The kinds are those of `values`, and also:

- `chatter PIN RATE` turns a pin over RATE times a second, until it is given a RATE of 0.
- `skip 0 MICROSECONDS` puts the clock forward.

Interrupts take turns and take time, as on a board. A pin that changes twice before its turn gets
one interrupt, and the main program stands still while any is waiting.
"""

import micropython
import utime

PERIOD = 1 << 30
INTERRUPT_US = 85
"""As the firmware's handlers took on an emulated RP2040."""

values = {"pin": {}, "angle": {}, "magnet": {}, "mv": {}, "wifi": {}}
handlers = {}
frozen_at = None

_NEVER = 1 << 60
_script = open("script")  # noqa: PTH123, SIM115
_step = None
_chatter = {}
"""For each pin that chatters, the time of its next edge and the gap to the one after."""
_waiting = []
_free_at = 0
_start = utime.ticks_us() - (PERIOD - 2_000_000)  # The board's clock wraps two seconds in.


def now():
    """Microseconds, once all that is due has been played and the interrupts have let go."""
    if frozen_at is not None:
        return frozen_at
    while True:
        time = utime.ticks_us() - _start
        while _play_next(time):
            pass
        if not _waiting and _free_at <= time:
            return time


def _play_next(time):
    global _step
    _step = _step or _next_step(time)
    step_at = _step[0] if _step else _NEVER
    edge_at, pin = min([(_NEVER, None)] + [(at, pin) for pin, (at, _) in _chatter.items()])
    first = min(step_at, edge_at, _free_at if _waiting else _NEVER)
    if first > time:
        return False
    if first == step_at:
        _play(*_step)
        _step = _next_step(step_at)
    elif first == edge_at:
        _chatter[pin][0] += _chatter[pin][1]
        _play(edge_at, "pin", pin, 1 - values["pin"].get(pin, 1))
    else:
        _interrupt(_waiting.pop(0))
    return True


def _play(at, kind, number, value):
    global _free_at, _start
    if kind == "skip":
        _start -= value
    elif kind == "chatter" and value:
        _chatter[number] = [at, 1_000_000 // value]
    elif kind == "chatter":
        _chatter.pop(number, None)
    else:
        values[kind][number] = value
        if kind == "pin" and number in handlers and number not in _waiting:
            _waiting.append(number)
            _free_at = max(_free_at, at)


def _interrupt(number):
    global frozen_at, _free_at
    if number in handlers:
        handler, pin = handlers[number]
        frozen_at = _free_at
        micropython.heap_lock()  # A hard interrupt may not allocate.
        handler(pin)
        micropython.heap_unlock()
        frozen_at, _free_at = None, _free_at + INTERRUPT_US


def _next_step(after):
    line = _script.readline()
    if not line:
        return None
    while not line.endswith("\n"):  # The test is still writing it.
        line += _script.readline()
    delay, kind, number, value = line.split()
    return after + int(delay), kind, int(number), int(value)
