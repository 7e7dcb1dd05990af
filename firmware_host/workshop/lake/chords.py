"""Every beam that could cross a round frame, and which of them rule each other out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_host.table.lake import Lake, Point
from firmware_host.workshop.lake.holders import BORE_MM, RANGE_MM, Footprint, apron_radius, ramp

_ANGLES = 240
_OFFSETS = 100
_MARGIN_MM = 0.3
"""Covers the rounding of the table file's coordinates."""


class Chord(NamedTuple):
    """An index into the arrays of `Chords`."""

    flipped: int
    offset: int
    angle: int


class Chords:
    """A chord passes the lake's centre at some offset and angle, and shines one way or the other.

    Turning the frame changes nothing between two chords. So clashes are worked out for one angle
    only, and rolled round to the others.
    """

    def __init__(self, lake: Lake, frame_radius: float, card: bool) -> None:
        """`card` leaves room for holders of folded card, as well as for printed ones."""
        self.frame_radius = frame_radius
        # Once it has seen a big block freed, glibc stops handing small ones back to the kernel.
        # That makes the thousands of temporary arrays below six times quicker.
        np.empty(30 << 20, np.uint8)
        # Further out than this, a beam's shadow no longer touches the line between edge and miss.
        furthest = apron_radius(lake) + lake.turtle_diameter_mm / 8
        step = furthest / (_OFFSETS - 1)
        # One offset hugs the foot of the ramp, to see a turtle that only just reaches the lake.
        hugging = -lake.mouth_mm - BORE_MM / 2 - _MARGIN_MM - 0.01
        self.offsets = hugging % step + step * np.arange(_OFFSETS)
        self.normals = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
        end = self.offsets + 1j * np.sqrt(frame_radius**2 - self.offsets**2)
        self._ends = np.outer(end, self.normals), np.outer(end.conjugate(), self.normals)
        onward, back = Footprint(*self._ends), Footprint(*self._ends[::-1])
        barred = onward.touches(ramp(lake), _MARGIN_MM) | (onward.length > RANGE_MM - _MARGIN_MM)
        if card:
            barred |= onward.stands_on(ramp(lake), _MARGIN_MM)
        self.barred: NDArray[np.bool_] = np.stack([barred, barred])
        self._clashes = []
        for lens in end:
            beam = Footprint(lens, lens.conjugate())
            collides = beam.collides(onward, _MARGIN_MM)
            if card:
                collides |= beam.crowds(onward, _MARGIN_MM)
            self._clashes.append(np.stack([collides | _talk(beam, way) for way in (onward, back)]))

    def clashes(self, chord: Chord) -> NDArray[np.bool_]:
        """The chords that cannot be built together with this one."""
        return np.roll(self._clashes[chord.offset], (chord.flipped, chord.angle), axis=(0, 2))

    def ends(self, chord: Chord) -> tuple[Point, Point]:
        """The emitter and the receiver, as the table file has them."""
        ends = (complex(end[chord.offset, chord.angle]) for end in self._ends)
        first, second = ((round(end.real, 1), round(end.imag, 1)) for end in ends)
        return (second, first) if chord.flipped else (first, second)


def _talk(one: Footprint, other: Footprint) -> NDArray[np.bool_]:
    return np.asarray(one.dazzles(other, _MARGIN_MM) | other.dazzles(one, _MARGIN_MM))
