"""Redraw the players' cards, which have no words: `python hardware/players_card.py`.

One card is for plain LEDs, and one for a ring. Their lights come from simulated games.
"""

import cmath
import math
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from firmware_host.lights.palette import DARK, on_screen
from firmware_host.moves import ZONES
from firmware_host.table.loading import load_table
from firmware_host.table.schema import Lights, Segment, Table
from firmware_host.testing.table import SimTable
from firmware_host.workshop.parts import pictures
from firmware_host.workshop.parts.pictures import GREEN, INK, RED, Picture
from firmware_host.workshop.svg import box, circle, line, path, xy
from firmware_host.workshop.wiring.controllers import controllers_of

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs" / "images"
DRAWER = load_table(ROOT / "wiring" / "drawer.toml")
TABLES = {
    "players-card.svg": DRAWER,
    "players-card-ring.svg": replace(DRAWER, lights=Lights(segments=(Segment("ring", 12),))),
}
BLUE, SKIN, WATER, DEEP, OFF = "#1565c0", "#e8b58a", "#dff1fc", "#6fb3ee", "#3a434b"
TURTLE_CARD, SNAIL_CARD, BUTTON_CARD = "#e6f4e8", "#fdf1d3", "#eceff3"
LED_ROWS = ("players", "zone", "count")
"""From top to bottom, as on the panel."""

Marks = Iterator[str]
Look = Callable[[complex], Marks]
"""Draws what the lights showed at one moment, round a point."""


def picture(shapes: Picture, at: complex, size: complex, colour: str = "") -> Marks:
    for shape in pictures.placed(shapes, at, size):
        route = "".join(f"M{' '.join(map(xy, outline))}Z" for outline in shape.outlines)
        yield f'<path d="{route}" fill="{colour or shape.colour}" fill-rule="evenodd"/>'


def cards(row: int, colour: str, *shares: int) -> Marks:
    """The patches behind one row's pictures, as wide as their shares of three."""
    left = 10
    for share in shares:
        yield box(
            complex(left, 9 + 42 * row),
            complex(left + 64 * share - 2, 49 + 42 * row),
            colour,
            radius=4,
        )
        left += 64 * share


def then(at: complex) -> Marks:
    yield path(f"M{xy(at - 1.5 - 3j)}L{xy(at + 1.5)}L{xy(at - 1.5 + 3j)}", "#77828b", 1.2)


def child(at: complex, colour: str) -> Marks:
    yield from picture(pictures.seat(0), at, 18, colour)


def hand(tip: complex, pointing: complex) -> Marks:
    """A hand with one finger out, whose tip is here."""
    strokes = [(-2, -12, 3.6), (-13.5 + 2.6j, -16 + 2.6j, 9.5), (-13 - 1.5j, -10.5 - 4.2j, 3)]
    strokes += [
        (complex(-8.5 - n / 2, 2.9 + 2.2 * n), complex(-12, 2.9 + 1.8 * n), 2.6) for n in range(3)
    ]
    for colour, outline in ((INK, 0.7), (SKIN, 0)):
        for start, end, width in strokes:
            yield line(tip + start * pointing, tip + end * pointing, colour, width + outline)


def button(at: complex, colour: str, label: Picture, size: float) -> Marks:
    yield circle(at, 10.5, colour, "none")
    yield circle(at, 8, "#fff")
    yield from picture(label, at, size)


def stopwatch(at: complex) -> Marks:
    yield from (line(at - 6.5j, at, INK, 1.6), circle(at, 5.4, INK), circle(at, 4.6, "#fff"))
    yield f'<path d="M{xy(at)}v-4a4 4 0 1 1 -4 4z" fill="{RED}"/>'


def tiles(at: complex, count: int) -> Marks:
    for n in range(count):
        middle = at + 10 * (n - (count - 1) / 2)
        yield box(middle - 4.4 - 4.4j, middle + 4.4 + 4.4j, INK, radius=2)
        yield box(middle - 3.8 - 3.8j, middle + 3.8 + 3.8j, "#fff", radius=1)
        yield path(
            f"M{xy(middle - 1.4 - 1.2j)}c0 -2 3.4 -2 2.8 0.2c-0.3 1 -1.4 0.8 -1.4 2", BLUE, 0.8
        )
        yield circle(middle + 2.5j, 0.5, BLUE)


def swim_ring(at: complex) -> Marks:
    """The lights cannot know who holds one, so the card says that it is one more tile."""
    yield from (circle(at, 11, "#f28a1e", INK), circle(at, 5, TURTLE_CARD, INK))
    for way in (cmath.rect(1, math.tau * (n + 0.5) / 4) for n in range(4)):
        yield line(at + 6.6 * way, at + 9.4 * way, "#fff", 2.6)


def snail(at: complex) -> Marks:
    yield from picture(pictures.SNAIL, at, 20)


def pick(table: SimTable, number: int) -> None:
    """Hold `undo` until it offers this number."""
    table.press("undo", hold=(number + 0.25) * table.table.timings.long_press_s)


def look(table: SimTable) -> Look:
    """Watch for a second, and remember each light's brightest colour and whether it blinked."""
    frames = []
    for _ in range(4):
        frames.append(table.leds())
        table.advance(0.25)
    pixels = [(max(seen, key=sum), len(set(seen)) > 1) for seen in zip(*frames, strict=True)]
    leds = controllers_of(table.table)[0].leds.values()
    brightness = table.daemon.painter.brightness

    def ring(at: complex) -> Marks:
        yield from (circle(at, 11.5, "#1c2126"), circle(at, 6, "#fff"))
        for n, (colour, blinks) in enumerate(pixels):
            way = -1j * cmath.rect(1, math.tau * n / len(pixels))
            fill = OFF if colour == DARK else f"rgb{on_screen(colour, brightness)}"
            yield circle(at + 8.75 * way, 1.9, fill)
            if blinks:
                yield line(at + 12.5 * way, at + 14.5 * way, INK, 0.6)

    def plain(at: complex) -> Marks:
        yield box(at - 13 - 12j, at + 13 + 12j, "#1c2126", radius=3)
        lamps = iter(zip(leds, pixels, strict=True))
        for segment in table.table.lights.segments:
            row = LED_ROWS.index(segment.name)
            for n in range(segment.pixels):
                led, (colour, blinks) = next(lamps)
                place = at + complex(6 * n - 3 * (segment.pixels - 1), 7.4 * (row - 1))
                fill = {"green": "#2ee65a", "blue": "#3d8bff"}.get(led.colour, led.colour)
                yield circle(place, 2.2, OFF if colour == DARK else fill)
                for way in (cmath.rect(1, math.tau * (ray + 0.5) / 6) for ray in range(6 * blinks)):
                    yield line(place + 2.8 * way, place + 3.6 * way, "#fff", 0.4)

    return plain if leds else ring


def turtle_rows(table: SimTable) -> Marks:
    yield from cards(0, TURTLE_CARD, 2, 1)
    yield from (*look(table)(25 + 29j), *child(46 + 29j, RED), *then(56 + 29j))
    yield box(74 + 22j, 115 + 36j, WATER, DEEP)
    yield from (circle(120 + 29j, 14, WATER, DEEP), circle(120 + 29j, 6, DEEP))
    yield from (*hand(82 + 29j, 1), *picture(pictures.TURTLE, 89 + 29j, 12))
    yield from picture(pictures.ADVICE[0], 102 + 29j, 10)
    yield from (*swim_ring(154 + 29j), *then(170 + 29j), *tiles(191 + 29j, 1))
    yield from (line(180.5 + 29j - 3 * way, 180.5 + 29j + 3 * way, INK, 1.4) for way in (1, 1j))
    yield from cards(1, TURTLE_CARD, 1, 1, 1)
    for n in range(len(ZONES)):
        left = 10 + 64 * n
        pick(table, n + 1)
        yield from picture(pictures.LANDINGS[n], left + 17 + 64j, 21)
        yield from (*tiles(left + 17 + 82j, n + 1), *look(table)(left + 47 + 71j))
        table.press("undo")


def snail_rows(table: SimTable) -> Marks:
    yield from cards(2, SNAIL_CARD, 3)
    for n, colour in enumerate((RED, BLUE, GREEN, RED)):
        at = 23 + 106j + complex(14 * (n % 2), 14 * (n // 2))
        yield from (*picture(pictures.die(1)[:2], at, 13), circle(at, 3.2, colour))
    yield from (*then(51 + 113j), *picture(pictures.die(2), 66 + 125j, 11), *then(81 + 113j))
    yield from (*button(65 + 107j, RED, pictures.UNDO, 11), *stopwatch(81 + 103j))
    pick(table, 2)
    yield from (*look(table)(101 + 113j), *then(120 + 113j))
    yield from (*snail(162 + 112j), *hand(152 + 118j, cmath.rect(1, 0.5)))
    yield from picture(pictures.ADVICE[0], 186 + 113j, 15)
    yield from cards(3, SNAIL_CARD, 1, 1, 1)
    for n, turns in enumerate((1, 1, 0.5)):
        left = 10 + 64 * n
        table.roll("red", turns)
        yield from (
            *look(table)(left + 16 + 155j),
            *picture(pictures.ADVICE[n], left + 46 + 146j, 16),
        )
        yield from snail(left + 46 + 164j)


def button_rows(table: SimTable) -> Marks:
    yield from (
        box(10 + 177j, 104 + 217j, BUTTON_CARD, radius=4),
        box(106 + 177j, 200 + 217j, BUTTON_CARD, radius=4),
    )
    table.press("pass")
    yield from (*button(28 + 192j, GREEN, pictures.PASS, 14), *hand(33 + 198j, cmath.rect(0.8, -2)))
    yield from (*then(48 + 197j), *look(table)(68 + 197j), *child(91 + 197j, BLUE))
    table.press("undo")
    yield from (*button(124 + 192j, RED, pictures.UNDO, 11), *hand(129 + 198j, cmath.rect(0.8, -2)))
    yield from (*then(144 + 197j), *look(table)(164 + 197j), *child(187 + 197j, RED))
    yield from cards(5, BUTTON_CARD, 3)
    yield from (*button(25 + 234j, RED, pictures.UNDO, 11), *hand(30 + 240j, cmath.rect(0.8, -2)))
    yield from stopwatch(44 + 230j)
    for n in range(len(ZONES)):
        x = 74 + 32 * n
        yield from (*then(x - 16 + 239j), *picture(pictures.LANDINGS[n], x + 231j, 17))
        yield from picture(pictures.die(n + 1), x + 249j, 13)
    yield from (*then(154 + 239j), *button(170 + 232j, RED, pictures.UNDO, 11))
    yield from hand(184 + 241j, cmath.rect(0.8, -2))
    yield path("M184 228l4 5l7 -10", GREEN, 2.2)


def card(build: Table) -> str:
    """A4 wide, and short enough for Letter."""
    marks: list[str] = []
    for game, rows in (("turtle", turtle_rows), ("snails", snail_rows), ("turtle", button_rows)):
        with SimTable(game, 2, "lights", table=build) as table:
            marks += rows(table)
    head = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="210mm" height="268mm"'
        ' viewBox="0 0 210 268" stroke-width="0.4"><style>@page { margin: 0 }</style>'
    )
    return "\n".join([head, box(0, 210 + 268j, "#fff"), *marks, "</svg>\n"])


if __name__ == "__main__":
    for name, build in TABLES.items():
        (IMAGES / name).write_text(card(build))
