"""What must be done to reach the installed state, or to leave it, from wherever things stand.

The things that an installation does. Each can say what it is before it is done.

The `tableref` program that the service will start, and whether its user can reach it.
"""

import shlex
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

import firmware_host
from firmware_host.bundled import bundled
from firmware_host.errors import UserError
from firmware_host.replace import backup_path, replace_file


class Write(Struct, frozen=True):
    path: Path
    content: bytes
    mode: int = 0o644

    def __str__(self) -> str:
        return f"write {self.path}"

    def do(self) -> None:
        _make_folder(self.path.parent)
        replace_file(self.path, self.content, self.mode)


class Replace(Struct, frozen=True):
    """Change a file that is its owner's, keeping its mode and a backup."""

    path: Path
    content: bytes

    def __str__(self) -> str:
        return f"replace {self.path}, and keep the old one as {self.backup.name}"

    @property
    def backup(self) -> Path:
        return backup_path(self.path.resolve())

    def do(self) -> None:
        path = self.path.resolve()
        mode = path.stat().st_mode & 0o777
        replace_file(self.backup, path.read_bytes(), mode, like=path)
        replace_file(path, self.content, mode, like=path)


class Folder(Struct, frozen=True):
    path: Path

    def __str__(self) -> str:
        return f"make {self.path}"

    def do(self) -> None:
        _make_folder(self.path)


class Link(Struct, frozen=True):
    path: Path
    target: Path

    def __str__(self) -> str:
        return f"link {self.path} to {self.target}"

    def do(self) -> None:
        _make_folder(self.path.parent)
        self.path.symlink_to(self.target)


class Remove(Struct, frozen=True):
    path: Path

    def __str__(self) -> str:
        return f"remove {self.path}"

    def do(self) -> None:
        self.path.unlink()


class Keep(Struct, frozen=True):
    path: Path

    def __str__(self) -> str:
        return f"keep {self.path}"

    def do(self) -> None:
        pass


class Run(Struct, frozen=True):
    command: str

    def __str__(self) -> str:
        return f"run {self.command}"

    def do(self) -> None:
        done = subprocess.run(shlex.split(self.command), capture_output=True, text=True)
        if done.returncode:
            said = done.stderr.strip().partition("\n")[0].rstrip(".")
            cure = "See `journalctl -u tableref` and `sudo tableref doctor`, then run this again."
            raise UserError(self.command, f"it failed ({said})", cure)


Step = Write | Replace | Folder | Link | Remove | Keep | Run


def carry_out(step: Step) -> None:
    try:
        step.do()
    except OSError as error:
        cure = "Check the path, its permissions and the free space, then run this again."
        raise UserError(f"cannot {step}", str(error.strerror), cure) from error


def require_playing() -> None:
    """Refuse to call a service good that has started only to show what is wrong."""
    ask = ["systemctl", "show", "tableref.service", "--value", "--property=StatusText"]
    if fault := subprocess.run(ask, capture_output=True, text=True).stdout.strip():
        raise UserError("tableref.service", "it is installed, but something is wrong", fault)


def _make_folder(folder: Path) -> None:
    """Whatever the umask, the service's user must be able to reach its table file."""
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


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


_HIDDEN = tuple(map(Path, ("/home", "/root", "/run/user", "/tmp", "/var/tmp")))
"""By the unit's ProtectHome= and PrivateTmp=."""


def this_program() -> Path:
    return Path(sysconfig.get_path("scripts")) / "tableref"


def parts_of_this_program() -> list[Path]:
    """A virtual environment may lead elsewhere: to its Python, and to an editable package."""
    return [this_program(), Path(sys.executable).resolve(), Path(firmware_host.__file__).resolve()]


def require_reachable(parts: list[Path]) -> None:
    for part in parts:
        hidden = any(part.is_relative_to(folder) for folder in _HIDDEN)
        if hidden or not _open_to_all(part):
            raise UserError(
                part,
                "the service runs as a user of its own, who could not read this",
                "Install tableref outside the home folders: `sudo python3 -m venv /opt/tableref`, "
                'then `sudo /opt/tableref/bin/pip install ".[pi]"`.',
            )


def _open_to_all(path: Path) -> bool:
    readable = path.exists() and path.stat().st_mode & stat.S_IROTH
    return bool(readable) and all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
