"""What the buzzer plays. The notes are high, where a small buzzer is loudest."""

from firmware_host.events import Tune

Note = tuple[int, float]
"""A pitch in hertz, or 0 for a rest, and its seconds."""

_C, _E, _G, _HIGH_C = 1047, 1319, 1568, 2093
_REST = 0, 0.05

TUNES: dict[Tune, tuple[Note, ...]] = {
    "beep": ((_G, 0.07),),
    "turn": ((_C, 0.06), (_G, 0.1)),
    "stop": ((_HIGH_C, 0.5),),
    "back": ((_G, 0.09), (_E, 0.09), (_C, 0.18)),
    # The zones have one, two and three notes, as their buttons have numbers.
    "miss": ((523, 0.35),),
    "edge": ((_E, 0.16), _REST, (_E, 0.16)),
    "centre": ((_E, 0.13), _REST, (_G, 0.13), _REST, (_HIGH_C, 0.26)),
    "no": ((392, 0.14), _REST, (311, 0.28)),
    "win": (
        *((_C, 0.12), (_E, 0.12), (_G, 0.12), (_HIGH_C, 0.25)),
        *(_REST, (_G, 0.12), (_HIGH_C, 0.5)),
    ),
}
