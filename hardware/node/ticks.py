"""The board's clock, and other counters that wrap."""

from time import ticks_us

TICKS = 0x3FFFFFFF


def now_us() -> int:
    return ticks_us() & TICKS


def difference(new: int, old: int, mask: int) -> int:
    """The shortest way from one reading of a wrapping counter to another."""
    step = (new - old) & mask
    return step - mask - 1 if step > mask >> 1 else step
