"""The things that an installation does. Each can say what it is before it is done."""

import shlex
import subprocess
from pathlib import Path

from msgspec import Struct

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
