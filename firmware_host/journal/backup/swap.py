"""Replaces several files together. If any cannot be replaced, all are left as they were.

Private folders in which files are prepared, on the same disk as their final place.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType
from typing import Self

from firmware_host.journal.file import sync

PREFIX = ".tableref-scratch-"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Make a folder that is removed after use, and remove any that a kill or a power cut left."""
    for left in folder.glob(f"{PREFIX}*/"):
        with suppress(OSError), _locked(left):
            shutil.rmtree(left)
    made = TemporaryDirectory(dir=folder, prefix=PREFIX, ignore_cleanup_errors=True)
    with made as name, _locked(Path(name)):
        yield Path(name)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Mark a folder as in use, in a way that ends with the process. Raises OSError if it is."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


class Swap:
    """Leaving it with an exception undoes everything that it has done.

    Each file is replaced in one step, so even a power cut leaves every one either old or new.
    """

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._tidy = ExitStack()
        self._scratch: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._tidy.close()
        if kind:
            self._undo.close()

    def make_folder(self, folder: Path, mode: int = 0o755) -> None:
        if not folder.exists():
            self.make_folder(folder.parent)
            folder.mkdir()
            self._undo.callback(_remove_if_empty, folder)
            with suppress(PermissionError):  # Some disks have no permissions.
                folder.chmod(mode)

    def draft(self, target: Path) -> Path:
        """A private place on the same disk, in which to prepare a file."""
        if (folder := target.parent) not in self._scratch:
            self.make_folder(folder)
            self._scratch[folder] = self._tidy.enter_context(scratch_in(folder))
        return self._scratch[folder] / target.name

    def put(self, draft: Path | None, target: Path, keep_as: Path) -> bool:
        """Replace `target`, or remove it if there is no draft. Returns whether it was there."""
        if existed := os.path.lexists(target):
            self.make_folder(keep_as.parent)
            try:
                os.link(target, keep_as, follow_symlinks=False)
            except OSError:
                target.rename(keep_as)  # Some disks have no links.
            self._undo.callback(_put_back, keep_as, target)
            sync(keep_as.parent)
        else:
            self._undo.callback(target.unlink, missing_ok=True)
        if draft:
            sync(draft)
            draft.replace(target)
        else:
            target.unlink(missing_ok=True)
        sync(target.parent)
        return existed


def _put_back(kept: Path, target: Path) -> None:
    kept.replace(target)
    kept.unlink(missing_ok=True)  # Renaming does nothing if the two are still one file.


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
