"""The lines that a table needs in config.txt. They are kept together, in a block at its end."""

from io import StringIO
from pathlib import Path

from firmware_host.pi import PiModel
from firmware_host.setup.boot_config import (
    FIXED_CLOCK,
    clock_is_steady,
    pin_clashes,
    read_lines,
    read_settings,
)
from firmware_host.setup.wires import wires_of
from firmware_host.table.pins import UART_PINS
from firmware_host.table.schema import Table

BOARDS = {"pi02": PiModel(0x902120), "pi3": PiModel(0xA02082), "pi4": PiModel(0xC03114)}
"""One board for each section that sets the clock. A card may be moved from one Pi to another."""

_BEGIN = "# These lines are tableref's, and `tableref setup` rewrites them."
_END = "# tableref's lines end here."
_HEADINGS = {f"[{section}]" for section in ("all", *BOARDS)}
_PI_5 = PiModel(0xD04170)

_Needs = list[tuple[str, str]]
"""Lines of config.txt, each after its section's heading."""


def block_for(table: Table) -> str:
    """Empty if the table needs nothing."""
    return _block(_needs(table))


def with_block(
    text: str, table: Table, before: Table | None, root: Path, board: PiModel | None
) -> str:
    """`text` is the config.txt under `root`. It is left alone if it already serves the board.

    The only lines taken out are those in the block that this table or the one `before` needs.
    """

    def steady(config: str, it: PiModel) -> bool:
        return clock_is_steady(read_settings(root, it, config), it)

    def serves(config: str) -> bool:
        return all(
            _for_every_board(table).items() <= read_settings(root, it, config).items()
            and (table.lights.driver != "spi" or steady(config, it))
            for it in ([board] if board else BOARDS.values())
        )

    needs = _needs(table)
    rest, removed = _without_block(text, {*needs, *(_needs(before) if before else ())})
    fixed = {f"[{section}]" for section, it in BOARDS.items() if steady(rest, it)}
    needs = [(heading, line) for heading, line in needs if heading not in fixed]
    if serves(text) and set(removed) <= set(needs):
        return text
    if serves(rest):
        return rest
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = newline if rest and not rest.endswith("\n") else ""
    return rest + gap + _block(needs).replace("\n", newline)


def clashes(table: Table, root: Path, board: PiModel | None, text: str | None = None) -> list[str]:
    """Say which lines take the table's pins, on this board or else on any."""
    boards = [board] if board else [*BOARDS.values(), _PI_5]
    found = (clash for it in boards for clash in pin_clashes(table, read_lines(root, it, text)))
    return list(dict.fromkeys(map(str, found)))


def _without_block(text: str, ours: set[tuple[str, str]]) -> tuple[str, _Needs]:
    """The text without the block's marks and these lines of it, and which of them it had.

    Every other line stays in its section, so it keeps those of the block's headings that it needs.
    """
    kept: list[str] = []
    removed: _Needs = []
    headings: list[str] = []
    inside, section = False, ""
    for written in StringIO(text, newline=""):
        line = written.strip().lstrip("\ufeff")
        section = line if line.startswith("[") else section
        if line in (_BEGIN, _END):
            inside = line == _BEGIN
        elif inside and line in _HEADINGS:
            resets = [it for it in headings if it.strip() == "[all]" != line]
            headings = [*resets, written]
        elif inside and (section, line) in ours and (section, line) not in removed:
            removed.append((section, line))
        elif line:
            kept += [*headings, written]
            headings = []
        else:
            kept.append(written)
    return "".join(kept), removed


def _block(needs: _Needs) -> str:
    lines, section = [_BEGIN, "[all]"], "[all]"
    for heading, line in needs:
        lines += [line] if heading == section else [heading, line]
        section = heading
    return "\n".join([*lines, _END, ""]) if needs else ""


def _needs(table: Table) -> _Needs:
    clocks = BOARDS if table.lights.driver == "spi" else {}
    sections = {name: FIXED_CLOCK[board.generation] for name, board in clocks.items()}
    return [
        (f"[{name}]", f"{key.replace('.', '=')}={value}")
        for name, settings in (sections | {"all": _for_every_board(table)}).items()
        for key, value in settings.items()
    ]


def _for_every_board(table: Table) -> dict[str, str]:
    settings = {}
    if table.lights.driver == "spi":
        settings["dtparam.spi"] = "on"
    if table.i2c_snail:
        settings["dtparam.i2c_arm"] = "on"
    if any(pin in UART_PINS for wire in wires_of(table).values() for pin in wire.pins):
        settings["enable_uart"] = "0"
    return settings
