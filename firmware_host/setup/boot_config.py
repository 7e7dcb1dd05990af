"""The settings in config.txt that apply to one board.

The lines of config.txt that take pins which a table needs.

The overlays' pins are those in the README of Raspberry Pi's kernel overlays.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from firmware_host.errors import UserError
from firmware_host.pi import PiModel
from firmware_host.table.pins import I2C_PINS, SPI_PINS
from firmware_host.table.schema import Table

FIXED_CLOCK = {3: {"core_freq": "250"}, 4: {"core_freq": "500", "core_freq_min": "500"}}
"""Up to the Pi 4, SPI's speed follows the core clock, which otherwise changes with the load.

These are values that other builders report. The Zero 2 W's is inferred from the Pi 3's processor.
"""

_CLOCK_RANGE = {3: ("250", "400"), 4: ("200", "500")}
"""The defaults of `core_freq_min` and `core_freq`."""

_MODEL_FILTERS = {  # By the type in the revision code.
    0x08: {"pi3"},
    0x0A: {"pi3", "cm3"},
    0x0D: {"pi3", "pi3+"},
    0x0E: {"pi3", "pi3+"},
    0x10: {"pi3", "pi3+", "cm3+"},
    0x11: {"pi4"},
    0x12: {"pi0", "pi0w", "pi02"},
    0x13: {"pi4", "pi400"},
    0x14: {"pi4", "cm4"},
    0x17: {"pi5"},
    0x18: {"pi5", "cm5"},
    0x19: {"pi5", "pi500"},
}
_DEEPEST_INCLUDE = 4


class Line(NamedTuple):
    """A line without its comment."""

    place: str
    text: str

    @property
    def key(self) -> str:
        return self.text.partition("=")[0].strip()

    @property
    def value(self) -> str:
        return self.text.partition("=")[2].strip()


def config_path(root: Path) -> Path:
    return root / "boot/firmware/config.txt"


def read_lines(root: Path, board: PiModel, text: str | None = None) -> list[Line]:
    """The lines that apply to a board. `text` stands in for config.txt, if it is given.

    Sections that depend on anything but the model, such as a serial number, are left out.
    """
    board_type = board.revision >> 4 & 0xFF
    models = {f"board-type={board_type:#04x}", *_MODEL_FILTERS.get(board_type, ())}
    lines = []
    this_model, unconditional = True, True
    for line in _lines(config_path(root), _DEEPEST_INCLUDE, text):
        section = line.text.strip("[]").lower()
        if not line.text.startswith("["):
            lines += [line] * (this_model and unconditional)
        elif section == "all":
            this_model, unconditional = True, True
        elif section.startswith(("pi", "cm", "board-type")):
            this_model = section in models
        else:
            unconditional = False
    return lines


def read_settings(root: Path, board: PiModel, text: str | None = None) -> dict[str, str]:
    """What those lines set. Each `dtparam` is given under its own name, as `dtparam.audio`."""
    settings: dict[str, str] = {}
    for line in read_lines(root, board, text):
        if line.key == "dtparam":
            settings |= {f"dtparam.{name}": it for name, it in parameters(line.value).items()}
        else:
            settings[line.key] = line.value
    return settings


def parameters(text: str) -> dict[str, str]:
    """The settings in a list such as `spi,audio=off`, where `i2c` is short for `i2c_arm`."""
    pairs = (each.strip().partition("=") for each in text.split(","))
    return {"i2c_arm" if name == "i2c" else name: value or "on" for name, _, value in pairs}


def clock_is_steady(settings: dict[str, str], board: PiModel) -> bool:
    """Whether SPI keeps one speed on a board with these settings."""
    if board.generation not in FIXED_CLOCK:
        return True
    if "1" in (settings.get("core_freq_fixed"), settings.get("force_turbo")):
        return True
    slowest, fastest = _CLOCK_RANGE[board.generation]
    return settings.get("core_freq_min", slowest) == settings.get("core_freq", fastest)


def _lines(path: Path, depth: int, text: str | None = None) -> Iterator[Line]:
    try:
        text = path.read_text(encoding="utf-8", errors="replace") if text is None else text
    except OSError:
        return
    for number, written in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line = written.partition("#")[0].strip()
        if line.startswith("include ") and depth:
            yield from _lines(path.parent / line.removeprefix("include ").strip(), depth - 1)
        elif line:
            yield Line(f"{path}, line {number}", line)


_I2C, _I2S, _SPI, _UART = (2, 3), (18, 19, 20, 21), (7, 8, 9, 10, 11), (14, 15)
_INTERFACES = {
    "i2c_arm": (_I2C, "i2c"),
    "i2s": (_I2S, ""),
    "spi": (_SPI, "spi"),
    "enable_uart": (_UART, ""),
}
_FIXED = {
    "audremap": (12, 13),
    "i2c1 i2c1-pi5 i2c-rtc i2c-sensor i2c-mux ssd1306": _I2C,
    "i2c3 i2c2-pi5 uart3 uart2-pi5": (4, 5),
    "i2c3-pi5": (6, 7),
    "i2c4 uart4 uart3-pi5": (8, 9),
    "i2c5 uart5 uart4-pi5": (12, 13),
    "i2c6": (22, 23),
    "uart0-pi5": _UART,
    "spi0-?cs": (9, 10, 11),
    "spi1-?cs": (19, 20, 21),
    "enc28j60 w5500 mcp2515-can? ads7846": _SPI,
    "hifiberry-* iqaudio-* justboom-* allo-* rpi-dac* rpi-codeczero rpi-digiampplus": _I2S,
    "i2s-*dac max98357a googlevoicehat-soundcard wm8960-soundcard": _I2S,
    "sdio sdio-pi5": range(22, 28),
    "vga666": range(2, 22),
}
"""The pins of each overlay, unless a parameter such as `pins_18_19` chooses others."""
_MOVABLE = {
    "w1-gpio* dht11": {"gpiopin": 4},
    "w1-gpio-pullup*": {"extpullup": 5},
    "gpio-fan": {"gpiopin": 12},
    "gpio-poweroff": {"gpiopin": 26},
    "gpio-shutdown": {"gpio_pin": 3},
    "gpio-ir gpio-ir-tx pwm-ir-tx": {"gpio_pin": 18},
    "gpio-key": {"gpio": 3},
    "gpio-led": {"gpio": 19},
    "gpio-hog": {"gpio": 26},
    "gpio-charger pwm-gpio pwm-pio ws2812-pio": {"gpio": 4},
    "pps-gpio": {"gpiopin": 18},
    "pwm pwm-2chan": {"pin": 18},
    "pwm-2chan": {"pin2": 19},
    "pwm-gpio-fan": {"fan_gpio": 18},
    "rotary-encoder": {"pin_a": 4, "pin_b": 17},
    "i2c-gpio i2c-rtc-gpio": {"i2c_gpio_sda": 23, "i2c_gpio_scl": 24},
    "spi0-[12]cs": {"cs0_pin": 8},
    "spi0-2cs": {"cs1_pin": 7},
    "spi1-?cs": {"cs0_pin": 18},
    "spi1-[23]cs": {"cs1_pin": 17},
    "spi1-3cs": {"cs2_pin": 16},
    "enc28j60 w5500": {"int_pin": 25},
    "max98357a": {"sdmode-pin": 4},
    "wittypi": {"led_gpio": 17},
}
"""The parameters by which each overlay is told a pin, and their defaults."""
_NAMES_A_PIN = re.compile(r"(.*[_-])?(gpio|pin|gpiopin)|interrupt|penirq")
"""The same for any other overlay, and for the Pi's own `act_led_gpio`."""


class _Claim(NamedTuple):
    line: Line
    pins: Collection[int]
    use: str = ""
    """A use for the pins that a part of the table can share: `i2c`, `spi` or `output`."""


def pin_clashes(table: Table, lines: Sequence[Line]) -> Iterator[UserError]:
    """One error for each line that takes any of the table's pins."""
    needed = _needed(table)
    for line, numbers, use in (*_overlays(lines), *_interfaces(lines), *_presets(lines)):
        pins = [pin for number in sorted(numbers) if (pin := f"GPIO{number}") in needed]
        if taken := [f"{pin} ({needed[pin][0]})" for pin in pins if needed[pin][1] != use]:
            cure = "Delete that line and restart the Pi, or move the wire to a free pin."
            yield UserError(line.place, f"`{line.text}` takes {', '.join(taken)}", cure)


def _needed(table: Table) -> dict[str, tuple[str, str]]:
    """Each of the table's pins, with its part and its use."""
    lights = table.lights
    needed: dict[str, tuple[str, str]] = {}
    if lights.driver == "spi":
        needed |= dict.fromkeys(SPI_PINS, ("lights", "spi"))
    elif lights.has_strip:
        needed[lights.pin] = ("lights", "output")
    if table.i2c_snail:
        needed |= dict.fromkeys(I2C_PINS, ("AS5600", "i2c"))
    if table.sound.buzzer:
        needed[table.sound.buzzer] = ("buzzer", "output")
    needed |= {pin: (name, "output") for pin, name in lights.led_pins.items()}
    return needed | {pin: (name, "input") for pin, name in table.inputs.items()}


def _overlays(lines: Sequence[Line]) -> Iterator[_Claim]:
    """A `dtparam` line goes on with the overlay above it."""
    overlays: list[tuple[Line, str, dict[str, str]]] = []
    for line in lines:
        if line.key == "dtoverlay":
            name, _, given = line.value.replace(":", ",", 1).partition(",")
            overlays.append((line, name.strip(), parameters(given)))
        elif line.key == "dtparam" and overlays and overlays[-1][1]:
            overlays[-1][2].update(parameters(line.value))
        elif line.key == "dtparam":
            overlays.append((line, "", parameters(line.value)))
    for line, name, settings in overlays:
        use = "spi" if name.startswith("spi0-") else "i2c" if _fixed_pins(name) == _I2C else ""
        yield _Claim(line, _pins_of(name, settings), use)


def _pins_of(overlay: str, settings: dict[str, str]) -> set[int]:
    fixed = set(_fixed_pins(overlay))
    movable = {key: -1 for key in settings if _NAMES_A_PIN.fullmatch(key)}
    for names, defaults in _MOVABLE.items():
        movable |= defaults if _is_among(overlay, names) else {}
    for key in settings:
        if pair := re.fullmatch(r"pins_(\d\d?)_(\d\d?)", key):
            fixed = set(map(int, pair.groups()))
        elif key == "ctsrts":
            fixed |= {pin + 2 for pin in fixed}
        elif key == "no_miso":
            fixed.discard(9)
        elif key == "no-sdmode":
            movable.pop("sdmode-pin", None)
        elif fixed == set(_I2C) and re.fullmatch(r"i2c([03-6]|_csi_dsi0?)", key):
            fixed = set()  # It is on another bus.
    given = (settings.get(key, str(default)) for key, default in movable.items())
    return fixed | {int(number) for number in given if re.fullmatch(r"\d\d?", number)}


def _fixed_pins(overlay: str) -> Collection[int]:
    return next((pins for names, pins in _FIXED.items() if _is_among(overlay, names)), ())


def _is_among(overlay: str, names: str) -> bool:
    return any(fnmatchcase(overlay, name) for name in names.split())


def _interfaces(lines: Sequence[Line]) -> Iterator[_Claim]:
    """The last word on each interface counts, and an overlay may choose the pins of SPI."""
    last: dict[str, tuple[Line, str]] = {}
    for line in lines:
        settings = parameters(line.value) if line.key == "dtparam" else {line.key: line.value}
        last |= {name: (line, value) for name, value in settings.items()}
    if any(line.key == "dtoverlay" and line.value.startswith("spi0-") for line in lines):
        last.pop("spi", None)
    for name, (line, value) in last.items():
        if name in _INTERFACES and value in ("on", "1"):
            yield _Claim(line, *_INTERFACES[name])


def _presets(lines: Sequence[Line]) -> Iterator[_Claim]:
    """The pins that `gpio=` lines leave as anything but inputs."""
    modes: dict[int, tuple[Line, str]] = {}
    for line in lines:
        pins, _, attributes = line.value.partition("=")
        if line.key == "gpio" and (chosen := re.findall(r"\b(?:ip|op|a\d)\b", attributes)):
            for first, last in re.findall(r"\b(\d\d?)(?:-(\d\d?))?\b", pins):
                modes |= dict.fromkeys(
                    range(int(first), int(last or first) + 1), (line, chosen[-1])
                )
    for line, mode in dict.fromkeys(modes.values()):
        if mode != "ip":
            numbers = [number for number, last_word in modes.items() if last_word[0] == line]
            yield _Claim(line, numbers, "output" if mode == "op" else "")
