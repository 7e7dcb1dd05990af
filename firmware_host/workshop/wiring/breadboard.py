"""The breadboard of a table that the Pi feeds, seen from above, with what goes in each hole."""

from collections.abc import Iterator
from itertools import product

from firmware_host.workshop.svg import INK, page, text
from firmware_host.workshop.wiring.budget import PI_FUSE, RING_DIODE
from firmware_host.workshop.wiring.controllers import Controller, has_lights

_PITCH, _LEFT, _COLUMNS = 26, 88, 30
_RED, _ORANGE, _BLACK, _GREEN, _BLUE = "#c62828", "#e07a00", "#111111", "#2e7d32", "#1565c0"
# Each row's y. The strips are columns of five joined holes, and the rails run the whole length.
_GROUND, _FIVE_VOLTS, _THREE_VOLTS, _LOW_GROUND = 210, 236, 630, 656
_STRIP = [290 + _PITCH * row for row in range(5)]
_ABOVE, _BETWEEN, _INSIDE, _BELOW = 150, 436, 584, 724
_RAIL_HOLES = [column for column in range(1, _COLUMNS) if column % 6]


def breadboard(pi: Controller) -> str:
    notes = (
        "The holes of a rail are joined along its line. The others are joined in columns of five.",
        "Unplug the Pi first. If your rails' colours lie the other way round, follow the colours.",
    )
    marks = [text(470, 44, "Breadboard", size=26, bold=True, anchor="middle")]
    marks += [text(470, 72 + 22 * n, note, anchor="middle") for n, note in enumerate(notes)]
    marks += [*_board(), *_power(pi), *(_lights(pi) if has_lights(pi.table) else ())]
    if beams := len(pi.beams):
        marks += _bundle(5, beams, _FIVE_VOLTS, _ABOVE, _RED, "Emitters' red leads")
        marks += _bundle(16, beams, _GROUND, _ABOVE, _BLACK, "Emitters' black leads")
        marks += _bundle(5, beams, _THREE_VOLTS, _INSIDE, _ORANGE, "Receivers' red leads")
        marks += _bundle(5, beams, _LOW_GROUND, _BELOW, _BLACK, "Receivers' black leads")
    marks += _bundle(16, len(pi.buttons), _LOW_GROUND, _BELOW, _BLACK, "One leg of each button")
    last = "Each receiver's white lead and each button's other leg go straight to the Pi."
    return page(940, 810, [*marks, text(470, 790, last, anchor="middle")])


def _x(column: float) -> float:
    return _LEFT + (column - 1) * _PITCH


def _board() -> Iterator[str]:
    yield f'<rect x="44" y="184" width="820" height="498" rx="10" fill="#f3f1ea" stroke="{INK}"/>'
    rails = (
        (_GROUND, -14, _BLUE, "ground"),
        (_FIVE_VOLTS, 14, _RED, "5 V"),
        (_THREE_VOLTS, -14, _RED, "3.3 V"),
        (_LOW_GROUND, 14, _BLUE, "ground"),
    )
    for y, aside, colour, name in rails:
        yield f'<path d="M66 {y + aside}H848" stroke="{colour}" stroke-width="2"/>'
        yield text(872, y + 5, name, bold=True)
    holes = [*product(_RAIL_HOLES, (rail[0] for rail in rails))]
    holes += product(range(1, _COLUMNS + 1), _STRIP)
    squares = "".join(f"M{_x(column) - 3:g} {y - 3}h6v6h-6z" for column, y in holes)
    yield f'<path d="{squares}" fill="#b9b6ab"/>'
    yield text(
        470, 516, "The columns in this half are not used.", anchor="middle", colour="#77828b"
    )


def _power(pi: Controller) -> Iterator[str]:
    yield from _lead(1, _GROUND, _ABOVE, _BLACK, f"Pi pin {pi.rails['GND']}")
    yield from _lead(3, _STRIP[4], _BETWEEN, _RED, f"Pi pin {pi.rails['5V']}")
    yield from _part((3, _FIVE_VOLTS), (3, _STRIP[1]), "#e5b800", PI_FUSE)
    yield from _lead(1, _THREE_VOLTS, _INSIDE, _ORANGE, f"Pi pin {pi.rails['3V3']}")
    yield from _lead(1, _LOW_GROUND, _BELOW, _BLACK, f"Pi pin {pi.second_ground}")


def _lights(pi: Controller) -> Iterator[str]:
    yield from _part((19, _FIVE_VOLTS), (19, _STRIP[1]), "#333", f"{RING_DIODE}, stripe down")
    yield f'<rect x="{_x(19) - 8:g}" y="{_STRIP[0] - 5}" width="16" height="5" fill="#ddd"/>'
    yield from _lead(19, _STRIP[4], _BETWEEN, _RED, "LEDs' 5V")
    yield from _lead(29, _GROUND, _ABOVE, _BLACK, "LEDs' GND")
    yield from _part((23, _STRIP[3]), (27, _STRIP[3]), "#c9a066", "330 ohm resistor")
    yield from _lead(23, _STRIP[4], _BETWEEN, _GREEN, f"Pi pin {pi.position(pi.table.lights.pin)}")
    yield from _lead(27, _STRIP[4], _BETWEEN, _GREEN, "LEDs' DIN")


def _lead(column: int, y: int, label_y: int, colour: str, words: str = "") -> Iterator[str]:
    end = label_y + (8 if label_y < y else -18)
    yield f'<path d="M{_x(column):g} {y}V{end}" stroke="{colour}" stroke-width="4"/>'
    yield f'<circle cx="{_x(column):g}" cy="{y}" r="7" fill="{colour}"/>'
    if words:
        yield text(_x(column), label_y, words, bold=True, anchor="middle")


def _bundle(first: int, count: int, y: int, label_y: int, colour: str, words: str) -> Iterator[str]:
    """Leads in neighbouring holes of a rail, from the column `first`."""
    columns = [column for column in _RAIL_HOLES if column >= first][:count]
    for column in columns:
        yield from _lead(column, y, label_y, colour)
    yield text(_x(first) - 6, label_y, words, bold=True)


def _part(one: tuple[int, int], other: tuple[int, int], colour: str, name: str) -> Iterator[str]:
    a, b = (complex(_x(column), y) for column, y in (one, other))
    middle, half = (a + b) / 2, 18 * (b - a) / abs(b - a)
    for start, end, ink, width in ((a, b, "#666", 3), (middle - half, middle + half, colour, 16)):
        line = f"M{start.real:g} {start.imag:g}L{end.real:g} {end.imag:g}"
        yield f'<path d="{line}" stroke="{ink}" stroke-width="{width}"/>'
    for leg in (a, b):
        yield f'<circle cx="{leg.real:g}" cy="{leg.imag:g}" r="5" fill="#666"/>'
    if a.real == b.real:
        yield text(middle.real + 16, middle.imag, name, bold=True)
    else:
        yield text(middle.real, middle.imag - 12, name, bold=True, anchor="middle")
