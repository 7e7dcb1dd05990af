"""The panel's two layouts, one for each usual size of arcade button. Points are x + yj, in mm."""

from typing import NamedTuple

from firmware_host.moves import NUMBER_BUTTONS, ROW_BUTTONS, Button

PITCH_MM = 1000 / 30
"""Small buttons are as far apart as the LEDs of a strip with 30 to the metre."""
LARGEST_BUTTON_MM = 30


class Strip(NamedTuple):
    first: complex
    along: complex
    places: int


class Label(NamedTuple):
    """A button's card and picture, measured from the button."""

    card: tuple[complex, complex]
    at: complex
    size: float


class Layout(NamedTuple):
    buttons: dict[Button, complex]
    strips: dict[str, Strip]
    extra: float
    """How much further a picture stands from its button than from a small one."""
    labels: dict[Button, Label]
    """For the buttons that have one picture."""


def layout_for(button_mm: float) -> Layout:
    return _SMALL if button_mm <= 24 else _LARGE


_SMALL = Layout(
    buttons={
        **{name: complex(20 + n * PITCH_MM, 153) for n, name in enumerate(NUMBER_BUTTONS)},
        **{name: complex(176, 31 + n * PITCH_MM) for n, name in enumerate(ROW_BUTTONS)},
        "flag": 176 + 131j,
        "pass": 176 + 164.5j,
        "undo": 21 + 47j,
    },
    strips={
        "players": Strip(20 + 17j, 1, 4),
        "zone": Strip(20 + 114j, 1, 3),
        "count": Strip(20 + 131j, 1, 4),
        "rows": Strip(154 + 31j, 1j, 3),
        "pass": Strip(154 + 164.5j, 1j, 1),
        "status": Strip(165 + 8j, 1, 1),
    },
    extra=0,
    labels={
        "flag": Label((-37 - 16j, 16 + 16j), -26, 17),
        "pass": Label((-37 - 16j, 16 + 28.5j), -12 + 21j, 30),
        "undo": Label((-17 - 17j, 17 + 38j), 26j, 19),
    },
)

# The nuts are 36 mm across, so the buttons spread out, while each strip keeps its pitch.
_LARGE = Layout(
    buttons={
        **{name: complex(20 + n * 36.5, 154) for n, name in enumerate(NUMBER_BUTTONS)},
        **{name: complex(175.5, 24.5 + n * 36.5) for n, name in enumerate(ROW_BUTTONS)},
        "flag": 175.5 + 134j,
        "pass": 175.5 + 171j,
        "undo": 21 + 46j,
    },
    strips=_SMALL.strips
    | {
        "count": Strip(24.75 + 131j, 1, 4),
        "rows": Strip(152 + 27.7j, 1j, 3),
        "pass": Strip(152 + 173j, 1j, 1),
        "status": Strip(113 + 102j, 1, 1),
    },
    extra=2,
    labels={
        "flag": Label((-29 - 19j, 18 + 17j), -23 - 12j, 12),
        "pass": Label((-29 - 17j, 18 + 24j), -18.5 + 19j, 19),
        "undo": Label((-18 - 18j, 18 + 40j), 28j, 19),
    },
)
