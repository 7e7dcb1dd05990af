"""The settings in config.txt that apply to one board."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from firmware_host.devices.pi import PiModel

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
