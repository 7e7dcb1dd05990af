"""The layout at full size, tiled over sheets of paper, as a PDF."""

import math
from collections.abc import Callable
from itertools import product
from string import ascii_uppercase

from firmware_host.table.lake import Lake
from firmware_host.workshop.lake import card_holder
from firmware_host.workshop.lake.card_holder import add_holders
from firmware_host.workshop.lake.holders import FOOT_RADIUS_MM, Footprint, reach
from firmware_host.workshop.lake.paper import BAR_MM, EMITTER, MARGIN_MM, RECEIVER, Paper, xy
from firmware_host.workshop.lake.survey import title

_LABELS_MM = 13
_MARK_MM = 3
_STEPS = (
    "1. Print every sheet at 100% or 'Actual size', never 'Fit to page'. Check both scale bars.",
    "2. Cut each sheet along its dashed border. Tape the sheets edge to edge as shown here, so"
    " that the halves of each round mark meet.",
    "3. Glue the paper to a flat base, {base:.0f} mm square. Put the lake on its outline, and the"
    " river on its strip.",
    "4. Stand each holder on its outline. E is a beam's emitter (two wires), and R its receiver"
    " (three wires). The dot is the lens. Aim the tube along the line.",
)

Placer = Callable[[complex], complex]
"""From the lake's millimetres to the page's."""


def template(lake: Lake, paper: str) -> bytes:
    """The template's PDF, on `a4` or `letter` paper.

    The first page shows how the sheets fit together. Card holders follow, if the beams are few.
    """
    pdf = _Template(lake, paper)
    if card_holder.suits(lake):
        add_holders(pdf, len(lake.beams))
    return bytes(pdf.output())


def base_mm(lake: Lake) -> float:
    """The side of the square that the template covers."""
    if not card_holder.suits(lake):
        return 2 * (reach(lake) + _LABELS_MM)
    lenses = [complex(*end) for beam in lake.beams for end in (beam.from_mm, beam.to_mm)]
    half = max([lake.radius_mm, *map(abs, lenses)]) + FOOT_RADIUS_MM
    return 10 * math.ceil(2 * half / 10)


class _Template(Paper):
    def __init__(self, lake: Lake, paper: str) -> None:
        super().__init__(paper, "Lake template")
        self._lake = lake
        self._half = base_mm(lake) / 2
        self._columns, self._rows = (
            math.ceil(2 * self._half / (side - 2 * MARGIN_MM)) for side in (self.w, self.h)
        )
        self._tile = complex(2 * self._half / self._columns, 2 * self._half / self._rows)
        self._overview()
        for row, column in product(range(self._rows), range(self._columns)):
            self._sheet(row, column)

    def _overview(self) -> None:
        self.headed_page(title(self._lake), (step.format(base=2 * self._half) for step in _STEPS))
        scale, top = self.epw / 2 / self._half, self.y + 9
        self._drawing(self._placer(complex(MARGIN_MM, top), scale), scale)
        tile = self._tile * scale
        for row, column in product(range(self._rows), range(self._columns)):
            corner = complex(MARGIN_MM + column * tile.real, top + row * tile.imag)
            self._border(corner, tile)
        # The sheets' names stand outside, as on a map, where they cover no holder's label.
        with self.local_context(text_color=(20, 90, 170)):
            for row in range(self._rows):
                at = complex(MARGIN_MM - 4, top + (row + 0.5) * tile.imag)
                self.centred(at, ascii_uppercase[row], 16)
            for column in range(self._columns):
                at = complex(MARGIN_MM + (column + 0.5) * tile.real, top - 4)
                self.centred(at, str(column + 1), 16)

    def _sheet(self, row: int, column: int) -> None:
        self.add_page()
        tile = self._tile
        corner = (complex(self.w, self.h) - tile) / 2
        origin = corner - complex(column * tile.real, row * tile.imag)
        with self.rect_clip(*xy(corner), *xy(tile)):
            self._drawing(self._placer(origin, 1), 1)
        self._border(corner, tile)
        for part in (0.15, 0.5, 0.85):
            for x, y in ((part, 0), (part, 1), (0, part), (1, part)):
                self._mark(corner + complex(x * tile.real, y * tile.imag))
        name = f"{ascii_uppercase[row]}{column + 1}"
        caption = f"Sheet {name}. Print at 100%: each bar must measure 100 mm."
        self.centred(corner + tile.real / 2 - 5j, caption, 9)
        self.scale_bar(corner + complex((tile.real - BAR_MM) / 2, tile.imag + 4.5), 1)
        self.scale_bar(corner + complex(-4.5, (tile.imag - BAR_MM) / 2), 1j)

    def _placer(self, top_left: complex, scale: float) -> Placer:
        return lambda at: top_left + (at.conjugate() + self._half * (1 + 1j)) * scale

    def _drawing(self, place: Placer, scale: float) -> None:
        self._water(place, scale)
        for number, beam in enumerate(map(Footprint.of, self._lake.beams), 1):
            with self.local_context(draw_color=160, line_width=0.15):
                self.stroke(place(beam.emitter), place(beam.receiver))
            ends = (("E", EMITTER, beam.emitter), ("R", RECEIVER, beam.receiver))
            for (kind, fill, lens), holder, tube in zip(
                ends, beam.holders, beam.tubes, strict=True
            ):
                outlines, label = [holder.corners, tube.corners], holder.centre
                if card_holder.suits(self._lake):
                    shapes = card_holder.standing()
                    outlines = [[lens + at * tube.along for at in shape] for shape in shapes]
                with self.local_context(line_width=0.25):
                    for outline in outlines:
                        self.shape(map(place, outline), fill)
                self.circle(*xy(place(lens)), 0.6 * scale, "DF")
                if scale == 1:
                    self.centred(place(label), f"{kind}{number}", 11)
                else:  # On the overview the holders are too small to write in.
                    self.centred(place(self._beside(lens, tube.along)), f"{kind}{number}", 7)

    def _beside(self, lens: complex, aim: complex) -> complex:
        if card_holder.suits(self._lake):
            return lens + aim * (14 + 11j)
        return lens * (1 + 20 / abs(lens))

    def _water(self, place: Placer, scale: float) -> None:
        lake = self._lake
        bank, middle = 0.5j * lake.ramp_width_mm, complex(*lake.centre_at_mm)
        with self.local_context(draw_color=120, line_width=0.2, fill_color=255):
            self.shape(map(place, (-self._half + bank, bank, -bank, -self._half - bank)))
            if lake.shore:
                self.shape((place(corner) for corner, _ in lake.shore), (255, 255, 255))
            else:
                self.circle(*xy(place(0)), lake.radius_mm * scale, "DF")
            self.circle(*xy(place(middle)), lake.centre_diameter_mm / 2 * scale)
            for arm in (5, 5j):
                self.stroke(place(middle - arm), place(middle + arm))
        self.centred(place((lake.mouth_mm - self._half + bank) / 2), "River", 8 + 8 * scale)

    def _border(self, corner: complex, size: complex) -> None:
        with self.local_context(line_width=0.15, dash_pattern={"dash": 2, "gap": 1.5}):
            self.rect(*xy(corner), *xy(size))

    def _mark(self, at: complex) -> None:
        self.circle(*xy(at), _MARK_MM * 2 / 3)
        for arm in (_MARK_MM, _MARK_MM * 1j):
            self.stroke(at - arm, at + arm)
