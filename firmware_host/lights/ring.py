"""Makes a scene readable on a ring that is small, or is the table's only light."""

from functools import lru_cache
from itertools import groupby

from firmware_host.games.scene import Lamp, Lamps


@lru_cache(maxsize=512)
def fitted(lamps: Lamps, pixels: int) -> Lamps:
    """The lamps on a ring with fewer pixels than there are places, with every arc still to count.

    Each arc and each gap keeps a pixel, and the longer ones share what is left. If that would
    take too many, the gaps go, and each arc is one pixel.
    """
    if len(lamps) <= pixels:
        return lamps
    parts = [tuple(part) for _, part in groupby(lamps, bool)]
    if len(parts) > pixels:
        lit = tuple(part[-1] for part in parts if part[-1])
        return lit + (None,) * (pixels - len(lit))
    if len(parts) == 1:  # There is no gap, so each stretch of one colour keeps a pixel.
        parts = [tuple(part) for _, part in groupby(lamps)]
        if not 1 < len(parts) <= pixels:
            return shared_out(lamps[::-1], pixels)[::-1]  # An arc that fills is not full too soon.
    widths = [1] * len(parts)
    # Dim stretches win ties, so that the bright spots between them stay alike.
    order = sorted(range(len(parts)), key=lambda n: not _is_dim(parts[n][0]))
    for _ in range(pixels - len(parts)):
        widths[max(order, key=lambda n: len(parts[n]) / (widths[n] + 0.5))] += 1
    sized = zip(parts, widths, strict=True)
    return tuple(lamp for part, width in sized for lamp in shared_out(fitted(part, width), width))


def shared_out(lamps: Lamps, pixels: int) -> Lamps:
    """The lamp that each pixel shows."""
    lamps = lamps or (None,)
    return tuple(lamps[pixel * len(lamps) // pixels] for pixel in range(pixels))


def _is_dim(lamp: Lamp | None) -> bool:
    return lamp is not None and lamp.glow == "dim"
