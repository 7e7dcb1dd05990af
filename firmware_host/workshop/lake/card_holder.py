"""A sensor's holder and light tube, folded from one piece of card, and its pages in the template.

                 top
                +----+
           back |    | front
                |    +------------------------+ roof
        foot    |    o  lens        tube      |
       ---------+    +------------------------+ floor

The lens lies in the tube, against its roof, and that alone sets its height. The strap that holds
the sensor there is open at both sides, so the leads may leave the sensor by any face.

Points are (x, y, z) in millimetres from the base under the lens: x along the beam, and z upwards.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise, product
from typing import NamedTuple

from firmware_host.table.lake import Lake
from firmware_host.workshop.lake.holders import (
    BODY_DEPTH_MM,
    BODY_HEIGHT_MM,
    BODY_WIDTH_MM,
    FEW_BEAMS,
    TUBE_LENGTH_MM,
)
from firmware_host.workshop.lake.paper import BAR_MM, EMITTER, MARGIN_MM, Colour, Paper, xy

LENS_MM = 5.0
ROOF_MM = 8.5
"""No light passes above this, so a 9 mm turtle stops it all, even on the bare base."""
LENS_HEIGHT_MM = ROOF_MM - LENS_MM / 2

_TUBE_MM = 6.0
_STRAP_MM = BODY_WIDTH_MM + 2
_TOP_MM = 26.0
"""Over the sensor, with room for leads that leave by its top."""

Point = tuple[float, float, float]


class Flap(NamedTuple):
    """A panel of the net, hinged on the one before it."""

    name: str
    length: float
    """From its hinge to its far edge."""
    turn: int
    """Degrees at the hinge: positive away from the printed side, and negative towards it."""


class Panel(NamedTuple):
    flap: Flap
    corners: list[Point]
    """The first two are the ends of its hinge."""


_ROOF = Flap("roof", _TUBE_MM, 0)
_SIDE = (Flap("wall", ROOF_MM, 90), Flap("floor", _TUBE_MM - 0.5, 90))
_STRAP = (
    Flap("front", _TOP_MM - ROOF_MM, -90),
    Flap("top", BODY_DEPTH_MM + 0.6, 90),
    Flap("back", _TOP_MM, 90),
    Flap("foot", 8, -90),
)
FLAT: Mapping[str, float] = dict.fromkeys((flap.name for flap in _SIDE + _STRAP), 0)

_ACROSS, _DOWN = 5, 2
_LEAST_SPARES = 2
_CARD, _INSIDE, _GLUE = (255, 255, 255), (70, 70, 75), (215, 215, 215)
_SENSOR, _LIGHT = (90, 140, 200), (255, 190, 190)
_AWAY, _TOWARDS = {"dash": 2, "gap": 1}, {"dash": 0.3, "gap": 0.8}

_BEFORE = (
    "Glue the sheets of holders to thin black card, and let them dry. Score every dashed and"
    " dotted line with a ruler and a dry ballpoint, and then cut along the solid lines."
    " Dashed lines fold away from you, and dotted lines towards you. The black goes inside.",
)
_STEPS: tuple[tuple[str, Mapping[str, float]], ...] = (
    ("1. Crease the tube's four long folds downwards.", {**FLAT, "wall": 0.6, "floor": 0.6}),
    ("2. Glue one grey strip over the other, to close the tube.", {**FLAT, "wall": 1, "floor": 1}),
    (
        "3. Fold the strap up. Push the lens into the tube, and up against its roof. Glue the"
        " sensor's face to the strap, and keep glue off the lens.",
        {"top": 0.7, "back": 0.3, "foot": 0},
    ),
    (
        "4. Fold the strap over, with the leads out to one side, and glue it to the sensor's back."
        " Later, glue the tube and the foot to the base.",
        {},
    ),
)
_HEIGHTS = (
    f"Seen from the side. The light runs from {ROOF_MM - LENS_MM:g} to {ROOF_MM:g} mm above the"
    " base, which suits a lake 2 to 4 mm thick and a 9 mm turtle. If your lake is thicker, raise"
    " the holders, and the floor round the lake, on card. Wherever the turtle lies, even in the"
    " sunken centre, its top must be above the tube's roof. If not, stick a disc of card on it."
)


def add_holders(paper: Paper, beams: int) -> None:
    """Add a page of instructions, and a net for each end of each beam, with some to spare."""
    _instructions(paper)
    labels = [f"{end}{number}" for number in range(1, beams + 1) for end in "ER"]
    labels += ["spare"] * (_LEAST_SPARES + -(len(labels) + _LEAST_SPARES) % _ACROSS)
    for first in range(0, len(labels), _ACROSS * _DOWN):
        _nets(paper, labels[first : first + _ACROSS * _DOWN])


def suits(lake: Lake) -> bool:
    """Whether the lake has few enough beams for card holders."""
    return len(lake.beams) <= FEW_BEAMS


def panels(folded: Mapping[str, float] = {}) -> list[Panel]:
    """The finished holder, except for the flaps named, which are folded by that share of a turn."""
    half, far = _TUBE_MM / 2, TUBE_LENGTH_MM
    roof = [(x, y, ROOF_MM) for x, y in ((0, -half), (0, half), (far, half), (far, -half))]
    made = [Panel(_ROOF, roof)]
    for flap, hinge, edge in _fold(_SIDE, half, folded):
        ends = ((0, hinge), (far, hinge), (far, edge), (0, edge))
        made += [Panel(flap, [(x, y * at.real, at.imag) for x, at in ends]) for y in (1, -1)]
    for flap, hinge, edge in _fold(_STRAP, 0, folded):
        wide = _STRAP_MM / 2
        near = half if flap is _STRAP[0] else wide
        sides = ((-near, hinge), (near, hinge), (wide, edge), (-wide, edge))
        made.append(Panel(flap, [(-at.real, y, at.imag) for y, at in sides]))
    return made


def standing() -> list[list[complex]]:
    """The outlines of the tube, the strap and its foot, seen from above as x + yj."""
    level = (panel for panel in panels() if panel.flap.name in ("roof", "top", "foot"))
    return [[complex(x, y) for x, y, _ in panel.corners] for panel in level]


def _fold(
    flaps: tuple[Flap, ...], start: float, folded: Mapping[str, float]
) -> Iterator[tuple[Flap, complex, complex]]:
    """Each flap's hinge and far edge, seen along the hinges: outwards from the roof + height j."""
    hinge, heading = complex(start, ROOF_MM), 0.0
    for flap in flaps:
        heading -= math.radians(flap.turn) * folded.get(flap.name, 1)
        edge = hinge + cmath.rect(flap.length, heading)
        yield flap, hinge, edge
        hinge = edge


def _instructions(paper: Paper) -> None:
    paper.headed_page("Folding a holder", _BEFORE)
    top, width = paper.y, paper.epw / 2
    for index, (words, folded) in enumerate(_STEPS):
        row, column = divmod(index, 2)
        corner = complex(MARGIN_MM + column * width, top + row * 68)
        _sketch(paper, corner + complex(48 - 10 * row, 32 + 8 * row), folded, sensor=row > 0)
        paper.paragraph(corner + 54j, width - 6, words)
    _side_view(paper, complex(MARGIN_MM + 34, top + 200))
    paper.paragraph(complex(MARGIN_MM, top + 209), paper.epw, _HEIGHTS)


def _sketch(paper: Paper, origin: complex, folded: Mapping[str, float], sensor: bool) -> None:
    """The holder from above and to one side, looking into its tube."""

    def seen(point: Point) -> complex:
        x, y, z = point
        return origin + (x * (0.8 + 0.2j) + y * (0.6 - 0.3j) - z * 0.93j) * (0.95 + 0.15 * sensor)

    faces: list[tuple[list[Point], Colour]] = []
    for flap, corners in panels(folded):
        a, b, c = map(seen, corners[:3])
        clockwise = ((b - a).conjugate() * (c - b)).imag > 0
        # The far side's flaps mirror the near side's, so their corners run the other way round.
        mirrored = flap.name == "roof" or (flap.name in ("wall", "floor") and corners[0][1] < 0)
        outside = _GLUE if flap.name == "floor" else _CARD
        faces.append((corners, outside if clockwise == mirrored else _INSIDE))
    faces += [(corners, _SENSOR) for corners in _sensor_faces()] * sensor
    for corners, colour in sorted(faces, key=lambda face: _nearness(face[0])):
        paper.shape(map(seen, corners), colour)


def _nearness(corners: list[Point]) -> float:
    return sum(0.56 * x - 0.74 * y + 0.36 * z for x, y, z in corners)


def _sensor_faces() -> list[list[Point]]:
    """The three that can be seen."""
    back, side, low = -BODY_DEPTH_MM, BODY_WIDTH_MM / 2, LENS_HEIGHT_MM - LENS_MM
    front, high = -0.3, low + BODY_HEIGHT_MM
    return [
        [(front, -side, low), (front, side, low), (front, side, high), (front, -side, high)],
        [(front, -side, high), (front, side, high), (back, side, high), (back, -side, high)],
        [(front, -side, low), (front, -side, high), (back, -side, high), (back, -side, low)],
    ]


def _side_view(paper: Paper, origin: complex) -> None:
    def seen(at: complex) -> complex:
        return origin + 1.6 * at.conjugate()

    def block(low: complex, high: complex, colour: Colour) -> None:
        corners = (low, complex(high.real, low.imag), high, complex(low.real, high.imag))
        paper.shape(map(seen, corners), colour)

    block(-20 - 3j, 93, (222, 184, 135))
    paper.shape(map(seen, (48, 93, 93 + 2j, 58 + 2j, 58 + 4j, 48 + 4j)), (169, 216, 245))
    with paper.local_context(draw_color=_LIGHT):
        block((ROOF_MM - LENS_MM) * 1j, 63 + ROOF_MM * 1j, _LIGHT)
    block(63 + 2j, 93 + 11j, (150, 205, 160))
    low = LENS_HEIGHT_MM - LENS_MM
    block(complex(-BODY_DEPTH_MM, low), complex(-0.3, low + BODY_HEIGHT_MM), _SENSOR)
    block(complex(-0.3, ROOF_MM - LENS_MM), complex(3.5, ROOF_MM), _SENSOR)
    with paper.local_context(line_width=0.6):
        for flap, corners in panels():
            if flap.name != "wall":
                paper.shape(seen(complex(x, z)) for x, _, z in corners)
    words = {"light": 22 + 6j, "turtle in the sunken centre": 78 + 6.5j, "lake": 53 + 2j}
    words["sensor"] = -BODY_DEPTH_MM / 2 + 14j
    for name, at in (words | {"base": 36 - 1.5j}).items():
        paper.centred(seen(at), name, 9)


def _nets(paper: Paper, labels: list[str]) -> None:
    note = "Print at 100%: the bar must measure 100 mm. Glue to black card, score, and then cut."
    paper.headed_page("Holders", [note])
    paper.scale_bar(complex((paper.w - BAR_MM) / 2, paper.y + 1), 1)
    xs, ys, _ = zip(*(corner for panel in panels(FLAT) for corner in panel.corners), strict=True)
    size = complex(max(ys) - min(ys), max(xs) - min(xs))
    first = complex((paper.w - (_ACROSS - 1) * size.real) / 2, paper.y + 10 - min(xs))
    for (row, column), label in zip(product(range(_DOWN), range(_ACROSS)), labels, strict=False):
        # Neighbours touch, so that one cut frees two and one score runs across a row.
        _net(paper, first + complex(column * size.real, row * (size.imag + 6)), label)


def _net(paper: Paper, lens: complex, label: str) -> None:
    flat = [(flap, [lens + complex(y, x) for x, y, _ in corners]) for flap, corners in panels(FLAT)]
    for flap, corners in flat:
        if fill := _GLUE if flap.name == "floor" else EMITTER if label[0] == "E" else None:
            with paper.local_context(fill_color=fill):
                paper.polygon([xy(corner) for corner in corners], style="F")
    sides = Counter(
        frozenset(side) for _, corners in flat for side in pairwise([*corners, corners[0]])
    )
    with paper.local_context(line_width=0.3):
        for _, corners in flat:
            for side in pairwise([*corners, corners[0]]):
                if sides[frozenset(side)] == 1:
                    paper.stroke(*side)
    for flap, corners in flat:
        if flap.turn:
            with paper.local_context(dash_pattern=_AWAY if flap.turn > 0 else _TOWARDS):
                paper.stroke(*corners[:2])
        middle = sum(corners) / len(corners)
        if flap.name in ("top", "foot"):
            paper.centred(middle, label if flap.name == "top" else "foot", 10)
        elif flap.name in ("floor", "roof"):
            with paper.rotation(90, *xy(middle)):
                paper.centred(middle, "glue" if flap.name == "floor" else "roof", 8)
