"""Replaces several files together. If any cannot be replaced, all are left as they were."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from firmware_host.daemon.store.file import sync
from firmware_host.workshop.backup.scratch import scratch_in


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
