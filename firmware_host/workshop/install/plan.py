"""What must be done to reach the installed state, or to leave it, from wherever things stand."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from firmware_host.bundled import bundled
from firmware_host.workshop.install.steps import Keep, Link, Remove, Replace, Run, Step, Write

SYSTEM = Path("/")
TABLE_FILE = "etc/tableref/table.toml"
GIVEN_FILE = "etc/tableref/.last-given.toml"
"""The file of `setup --table` as it then was, by which setup tells what has changed in it."""
STATE_FOLDER = "var/lib/tableref"
SERVICE_USER = "tableref"

_UNITS = "etc/systemd/system"
SERVICE_UNIT = f"{_UNITS}/tableref.service"
_PLACES = {
    "tableref.service": SERVICE_UNIT,
    "tableref-power-off.path": f"{_UNITS}/tableref-power-off.path",
    "tableref-power-off.service": f"{_UNITS}/tableref-power-off.service",
    "60-tableref.rules": "etc/udev/rules.d/60-tableref.rules",
    "tableref.sysusers": "etc/sysusers.d/tableref.conf",
    "tableref.tmpfiles": "etc/tmpfiles.d/tableref.conf",
}
_ENABLED = ("tableref-power-off.path", "tableref.service")
_WANTS = f"{_UNITS}/multi-user.target.wants"
_SHORTCUT = "usr/local/bin/tableref"
_USUAL_PROGRAM = "/opt/tableref/bin/tableref"  # As the unit in systemd/ has it.


def installed_table() -> Path | None:
    path = SYSTEM / TABLE_FILE
    return path if path.exists() else None


def install(
    root: Path, program: Path, table: bytes, replace: bool = False, record: Iterable[Step] = ()
) -> Iterator[Step]:
    """Without `replace`, a table file that is already installed stays as it is.

    The steps in `record` are taken as soon as the table file is in place.
    """
    for name, place in _PLACES.items():
        text = bundled(f"systemd/{name}").read_text().replace(_USUAL_PROGRAM, _quoted(program))
        path = root / place
        current = path.is_file() and path.read_bytes() == text.encode()
        yield Keep(path) if current else Write(path, text.encode())
    table_file = root / TABLE_FILE
    if replace and table_file.is_file() and table_file.read_bytes() != table:
        yield Replace(table_file, table)
    else:
        yield Keep(table_file) if _present(table_file) else Write(table_file, table, 0o640)
    yield from record
    links = {root / _WANTS / unit: SYSTEM / _UNITS / unit for unit in _ENABLED}
    for path, target in (links | {root / _SHORTCUT: program}).items():
        yield Keep(path) if _present(path) else Link(path, target)
    if root == SYSTEM:
        yield Run("systemd-sysusers tableref.conf")
        yield Run("systemd-tmpfiles --create tableref.conf")
        yield Run("udevadm control --reload")
        yield Run("udevadm trigger --settle -s gpio -s spidev -s i2c-dev -s *-pio")
        yield Run("systemctl daemon-reload")
        yield Run("sync")
        for unit in _ENABLED:  # Restart, not start: the package may have been upgraded.
            yield Run(f"systemctl restart {unit}")


def forget_given(root: Path) -> list[Step]:
    """The steps for a table file that does not come from the file that setup was last given."""
    return [Remove(root / GIVEN_FILE)] if (root / GIVEN_FILE).exists() else []


def uninstall(root: Path, program: Path) -> Iterator[Step]:
    """The table file and the journal are the owner's, so they stay, and the user that owns them."""
    if root == SYSTEM:
        units = [unit for unit in _ENABLED if _present(root / _UNITS / unit)]
        yield from (Run(f"systemctl stop {unit}") for unit in units)
    ours = [*(root / _WANTS / unit for unit in _ENABLED), *map(root.joinpath, _PLACES.values())]
    shortcut = root / _SHORTCUT
    if shortcut.is_symlink() and shortcut.readlink() == program:
        ours.append(shortcut)
    yield from (Remove(path) for path in ours if _present(path))
    if root == SYSTEM and units:
        yield Run("systemctl daemon-reload")
        yield Run("udevadm control --reload")
    yield from (Keep(path) for path in (root / TABLE_FILE, root / STATE_FOLDER) if path.exists())


def _present(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _quoted(program: Path) -> str:
    text = str(program).replace("%", "%%")
    return f'"{text}"' if " " in text else text
