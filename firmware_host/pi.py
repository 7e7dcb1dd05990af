"""Which Raspberry Pi this is, and which of its GPIO chips drives the header."""

import fcntl
import re
import struct
from contextlib import suppress
from pathlib import Path

from gpiozero.pins.pi import PiBoardInfo
from msgspec import Struct

from firmware_host.errors import UserError

ROOT = Path("/")
HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")

_NEW_STYLE = 1 << 23  # Set in the revision code of every Pi since the Pi 2.
_GENERATIONS = {0: 1, 1: 2, 2: 3, 3: 4}

# From the kernel's <linux/gpio.h>. Asking it directly works whichever back end is installed.
_GET_CHIP_INFO, _CHIP_INFO = 0x8044B401, struct.Struct("32x 32s 4x")
_GET_LINE_INFO, _LINE_INFO = 0xC100B405, struct.Struct("32x 32s I 4x Q 176x")
_LINE_USED = 1


class PiModel(Struct, frozen=True):
    revision: int

    @property
    def name(self) -> str:
        model = PiBoardInfo.from_revision(self.revision).model
        return f"Raspberry Pi {model if model != '???' else f'(revision {self.revision:x})'}"

    @property
    def generation(self) -> int:
        """Which Pi has the same processor: 3 for a Zero 2 W, 4 for a Pi 400."""
        return _GENERATIONS.get(self.revision >> 12 & 0xF, 5)


class Chip(Struct, frozen=True):
    path: Path
    label: str

    @property
    def number(self) -> int:
        return int(self.path.name.removeprefix("gpiochip"))

    def holder(self, line: int) -> str | None:
        """The program or driver that has claimed a line, if any has."""
        answer = _ask(self.path, _GET_LINE_INFO, _LINE_INFO.pack(b"", line, 0))
        consumer, _, flags = _LINE_INFO.unpack(answer)
        return (_text(consumer) or "the kernel") if flags & _LINE_USED else None


def find_model(root: Path = ROOT) -> PiModel:
    revision = _revision(root)
    if not revision & _NEW_STYLE:
        raise UserError(
            "this computer",
            "it is not a Raspberry Pi, so there are no pins to read",
            "To play on a virtual table, use `tableref sim`.",
        )
    return PiModel(revision)


def find_chip(label: str | None = None, root: Path = ROOT) -> Chip:
    """Chips' numbers move from one kernel to the next. Their labels do not."""
    wanted = (label,) if label else HEADER_LABELS
    seen, refused = [], []
    for path in sorted((root / "dev").glob("gpiochip*")):
        if path.is_symlink():  # Raspberry Pi OS keeps gpiochip4 as an alias.
            continue
        try:
            (found,) = _CHIP_INFO.unpack(_ask(path, _GET_CHIP_INFO, bytes(_CHIP_INFO.size)))
        except OSError as error:
            refused.append((path, error))
            continue
        if _text(found) in wanted:
            return Chip(path, _text(found))
        seen.append(_text(found))
    if refused:
        raise UserError(
            refused[0][0],
            f"it cannot be opened ({refused[0][1].strerror})",
            "Run `sudo adduser $USER gpio`, then log in again.",
        )
    raise UserError(
        root / "dev",
        f"no GPIO chip is labelled {' or '.join(wanted)} (found: {', '.join(seen) or 'none'})",
        "Set `chip` under [pins] in the table file to the label of the header's chip.",
    )


def _revision(root: Path) -> int:
    with suppress(OSError):
        return int.from_bytes((root / "proc/device-tree/system/linux,revision").read_bytes())
    with suppress(OSError):
        cpuinfo = (root / "proc/cpuinfo").read_text()
        if found := re.search(r"^Revision\s*: ([0-9a-f]+)$", cpuinfo, re.MULTILINE):
            return int(found[1], 16)
    return 0


def _ask(path: Path, request: int, question: bytes) -> bytes:
    with path.open("r+b", buffering=0) as chip:
        return fcntl.ioctl(chip, request, question)


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")
