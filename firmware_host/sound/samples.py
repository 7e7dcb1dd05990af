"""The one form that all sound has here: 16-bit mono samples, as espeak-ng makes them."""

from array import array
from collections.abc import Sequence

RATE = 22_050
WIDTH = 2

_GAINS = (0.0, 0.12, 0.25, 0.5, 1.0)
"""For each volume. A step is 6 dB."""
_PEAK = 30_000
_QUIET = 400
_LEAD, _TAIL = RATE // 100, RATE // 10


def silence(seconds: float) -> bytes:
    return bytes(WIDTH * round(seconds * RATE))


def at_volume(clip: bytes, volume: int) -> bytes:
    gain = _GAINS[volume]
    return array("h", [int(sample * gain) for sample in array("h", clip)]).tobytes()


def from_levels(levels: Sequence[float]) -> bytes:
    """A clip as loud as any other, from levels on any scale."""
    gain = _PEAK / (max(map(abs, levels), default=0) or 1)
    return array("h", [int(level * gain) for level in levels]).tobytes()


def trimmed(clip: bytes) -> bytes:
    """Without the silence before it, which would make a count late, or most of that after it."""
    samples = array("h", clip)
    first, last = (
        next((index for index, sample in enumerate(end) if abs(sample) > _QUIET), len(samples))
        for end in (samples, reversed(samples))
    )
    if first == len(samples):
        return b""
    return samples[max(0, first - _LEAD) : len(samples) - last + _TAIL].tobytes()
