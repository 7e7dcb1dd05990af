"""What a table has learnt of its lake. It is stored, so a field added later needs a default."""

import cmath
import zlib

import msgspec
from msgspec import Struct

from firmware_host.moves import Zone
from firmware_host.table.lake import Lake

IN_PLAY = 4
MOVES = tuple(cmath.rect(10, n * cmath.tau / 6) for n in range(6))
"""Where a nudge may have left the lake. Each stands for the places around it too."""
_FLAW_VARIANCES = (7.0, 1.5, 6.0)
"""Of a `BeamFlaw`, before any play."""


class BeamFlaw(Struct, frozen=True, array_like=True):
    """How a real beam differs from the table file's, as a mean and its covariance.

    The three values are millimetres: sideways, sideways for each 100 mm along, and extra shadow.
    """

    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    covariance: tuple[tuple[float, ...], ...] = tuple(
        tuple(each * (row == column) for column in range(3))
        for row, each in enumerate(_FLAW_VARIANCES)
    )


class Call(Struct, frozen=True):
    """The latest call. It teaches once people have had their turn to correct it."""

    zone: Zone
    standing: Zone
    """The zone after any correction."""
    chances: dict[Zone, float]
    path: tuple[tuple[float, float], ...] = ()
    """Ends at the resting place. Empty if no slide fitted."""
    spread_mm: float = 0.0
    knocks: dict[Zone, dict[str, float]] = {}
    """For each zone, the chance that the turtle rests there after each kind of knock."""
    open: bool = True


class Learnt(Struct, frozen=True, omit_defaults=True):
    lake: int
    """The `fingerprint` of the lake that this is true of."""
    beams: tuple[BeamFlaw, ...]
    friction: float = 2500.0
    """In mm/s². This first guess is for wood on card."""
    friction_spread: float = 0.3
    """From flick to flick, as a share."""
    grip: tuple[float, ...] = (0.0,) * 4
    """How it changes with each of `Layout.trends`, as a share."""
    blur_mm: float = 1.5
    """How far an edge typically is from where the slide says."""
    slack_mm: float = 0.0
    """More blur, for a while, after slides that did not fit: a beam may have been knocked."""
    slides: int = 0
    """How many have taught the fields above."""
    knocks: dict[str, float] = {}
    """How often each thing has happened at the hollow's rim, and at each place for a wall."""
    thrown_speed: float = 0.42
    """The share of its speed that a turtle keeps when the rim throws it."""
    shift_mm: tuple[float, float] = (0.0, 0.0)
    """Where people's corrections put the lake, from where the beams put it."""
    growth_mm: tuple[float, float] = (0.0, 0.0)
    """How much bigger they make the centre, and the whole lake."""
    moved: tuple[float, ...] = (0.0,) * len(MOVES)
    """The chance that the lake has made each of the `MOVES`."""
    wary: int = 0
    """For how many more flicks corrections teach nothing, after one that could not be true."""
    flicks: int = 0
    corrected: int = 0
    trust: int = 1
    """Rises with each plain flick, and falls when something else could have passed for one."""
    unfetched: bool = False
    """The turtle lies where no beam sees it, so the next hand is only coming for it."""
    last: Call | None = None

    @property
    def in_play(self) -> bool:
        """Lately, what came out of the river has been flicks."""
        return self.trust >= IN_PLAY

    @property
    def turn_is_used(self) -> bool:
        """The latest call is still open, so what comes next is more likely a hand than a flick."""
        return bool(self.last and self.last.open)


def fingerprint(lake: Lake) -> int:
    """Changes with any size or place, but not when a wire moves to another pin."""
    sizes = lake.lake_diameter_mm, lake.centre_diameter_mm, lake.turtle_diameter_mm
    ends = [end for beam in lake.beams for end in (beam.from_mm, beam.to_mm)]
    points = [*sizes, *(x for point in (lake.centre_at_mm, *lake.outline_mm, *ends) for x in point)]
    return zlib.crc32(msgspec.json.encode([float(each) for each in points]))


def recall(lake: Lake, learnt: Learnt | None) -> Learnt:
    """What was learnt, if it was of this lake. Otherwise the first guesses."""
    if learnt and (learnt.lake, len(learnt.beams)) == (fingerprint(lake), len(lake.beams)):
        return learnt
    return Learnt(fingerprint(lake), (BeamFlaw(),) * len(lake.beams))
