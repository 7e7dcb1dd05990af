"""A backup is a ZIP file, whose checksums show damage.

It holds `tableref-backup.json`, `table.toml`, the state folder's files under `state/`, and under
`named/` the files that the table file names, by their paths within the table file's folder.
"""

import lzma
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct

from firmware_host.errors import UserError
from firmware_host.table.text import open_to_read, shorten
from firmware_host.workshop.backup.contents import JOURNALS, STATE_FILES, is_plain

FORMAT = 1
TABLE, STATE, NAMED = "table.toml", "state/", "named/"

_MANIFEST = "tableref-backup.json"
_MOST_MANIFEST_BYTES = 2**22
_BAD_ZIP = (BadZipFile, EOFError, RuntimeError, ValueError, OSError, struct.error)
_BAD_DATA = (zlib.error, lzma.LZMAError, msgspec.DecodeError)


class _Version(Struct):
    format: int


class Manifest(_Version):
    modes: dict[str, int]
    """Every other member, with its file's permissions."""
    table_folder: str | None
    """Where the table file was."""


def write(path: Path, members: Mapping[str, Path], table_folder: Path | None) -> None:
    modes = {name: source.stat().st_mode & 0o777 for name, source in members.items()}
    manifest = Manifest(FORMAT, modes, str(table_folder) if table_folder else None)
    # A Pi with no clock may date its files before 1980, which ZIP cannot say.
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
        for name, source in members.items():
            archive.write(source, name)


def is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except _BAD_ZIP:
        return False


@contextmanager
def open_backup(path: Path) -> Iterator["Backup"]:
    with open_to_read(path, "a backup") as file:
        with _naming_damage(path):
            archive = ZipFile(file)
        with archive:
            yield Backup(path, archive)


class Backup:
    """A backup whose list of members has passed its checks. Raises UserError."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive = path, archive
        if _MANIFEST not in archive.namelist():
            cure = "Give a file that `tableref backup` made."
            raise UserError(path, "this is not a backup of a table", cure)
        with _naming_damage(path), archive.open(_MANIFEST) as member:
            text = member.read(_MOST_MANIFEST_BYTES)
            if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
                cause = f"this backup has format {version}, and this tableref reads up to {FORMAT}"
                raise UserError(path, cause, "Upgrade tableref.")
            self.manifest = msgspec.json.decode(text, type=Manifest)
        names = archive.namelist()
        for name in names:
            if not _belongs(name):
                raise damaged(path, f"{shorten(name)} is no part of a table")
        if sorted(names) != sorted([_MANIFEST, *self.manifest.modes]):
            raise damaged(path, "its files are not those that it lists")
        if not any(STATE + name in names for name in JOURNALS) and TABLE not in names:
            raise damaged(path, "it holds no journal and no table file")

    def within(self, folder: str) -> list[str]:
        """The names under `STATE` or `NAMED`."""
        return [it.removeprefix(folder) for it in self.manifest.modes if it.startswith(folder)]

    def extract(self, name: str, to: Path) -> None:
        """Errors in writing `to` are raised as OSError."""
        with _naming_damage(self.path):
            member = self._archive.open(name)
        with member, to.open("wb") as file:
            while True:
                with _naming_damage(self.path):
                    data = member.read(2**20)
                if not data:
                    return
                file.write(data)


def damaged(path: Path, why: str) -> UserError:
    cure = "Nothing was changed. Copy it here again, or use another backup."
    return UserError(path, f"this is not a whole backup of a table ({why})", cure)


def _belongs(name: str) -> bool:
    known = (_MANIFEST, TABLE, *(STATE + each for each in STATE_FILES))
    return name in known or (name.startswith(NAMED) and is_plain(name))


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_BAD_ZIP, *_BAD_DATA):
        raise damaged(path, "it is damaged, cut short or another kind of file") from None
