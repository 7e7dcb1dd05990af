"""The settings in config.txt that apply to one board."""

from collections.abc import Iterator
from pathlib import Path

from firmware_host.devices.pi import PiModel

FIXED_CLOCK = {3: {"core_freq": "250"}, 4: {"core_freq": "500", "core_freq_min": "500"}}
"""Up to the Pi 4, SPI's speed follows the core clock, which otherwise changes with the load.

These are values that other builders report. The Zero 2 W's is inferred from the Pi 3's processor.
"""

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


def config_path(root: Path) -> Path:
    return root / "boot/firmware/config.txt"


def read_settings(root: Path, board: PiModel) -> dict[str, str]:
    """Each `dtparam` is given under its own name, as `dtparam.audio`.

    Sections that depend on anything but the model, such as a serial number, are left out.
    """
    filters = {"all", *_MODEL_FILTERS.get(board.revision >> 4 & 0xFF, ())}
    settings = {}
    applies = True
    for line in _lines(config_path(root), _DEEPEST_INCLUDE):
        key, _, value = (part.strip() for part in line.partition("="))
        if line.startswith("["):
            applies = line.strip("[]").lower() in filters
        elif applies and key == "dtparam":
            for parameter in value.split(","):
                name, _, setting = parameter.partition("=")
                settings[f"dtparam.{name}"] = setting or "on"
        elif applies:
            settings[key] = value
    return settings


def _lines(path: Path, depth: int) -> Iterator[str]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return
    for written in text.splitlines():
        line = written.partition("#")[0].strip()
        if line.startswith("include ") and depth:
            yield from _lines(path.parent / line.removeprefix("include ").strip(), depth - 1)
        elif line:
            yield line
