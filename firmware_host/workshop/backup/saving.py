"""Writes a backup, while the table may be running."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_host.daemon.store import copying, file
from firmware_host.errors import UserError
from firmware_host.table import Table, load_table
from firmware_host.workshop.backup import archive
from firmware_host.workshop.backup.contents import (
    JOURNALS,
    STATE_FILES,
    full_path,
    hook_arguments,
    is_plain,
    named_by,
)

Warn = Callable[[str], None]

_SYSTEM_FOLDERS = ("/bin/", "/usr/bin/", "/usr/share/")
"""What a hook uses from these comes with the system, and needs no warning."""


def back_up(to: Path, state: Path, table_file: Path | None, warn: Warn) -> None:
    """`to` is replaced only by a whole backup."""
    journals = [name for name in JOURNALS if file.size(state / name) is not None]
    if not journals and not (table_file and state.is_dir()):
        cure = "Give the table's folder with --state, or --sim for the simulator's."
        raise UserError(state, "there is no journal here", cure)
    _require_room(to)
    folder = full_path(table_file).parent if table_file else None
    with TemporaryDirectory(dir=to.parent, prefix=f".{to.name}.") as name:
        scratch, members = Path(name), {}
        if table_file and folder:
            members[archive.TABLE] = table_file
            # A hook may name these too, as one that makes a backup would.
            own = {full_path(it) for it in (to, table_file, *map(state.joinpath, STATE_FILES))}
            for path in _named_files(load_table(table_file), folder, warn):
                if path not in own:
                    members[f"{archive.NAMED}{path.relative_to(folder)}"] = path
        # These go first, so that the broker's bookmark is never ahead of the journal.
        for name in STATE_FILES:
            if name not in JOURNALS and (state / name).exists():
                members[archive.STATE + name] = Path(shutil.copyfile(state / name, scratch / name))
        for name in journals:
            _copy_journal(state / name, scratch / name, warn)
            members[archive.STATE + name] = scratch / name
        draft = scratch / "backup.zip"
        draft.touch(0o600)  # It holds passwords, the nodes' keys and the tablets' tokens.
        archive.write(draft, members, folder)
        with suppress(PermissionError):  # Under sudo, whoever asked for it must be able to copy it.
            os.chown(draft, to.parent.stat().st_uid, to.parent.stat().st_gid)
        file.sync(draft)
        draft.replace(to)
    file.sync(to.parent)


def _require_room(to: Path) -> None:
    if not to.parent.is_dir():
        raise UserError(to.parent, "there is no such folder", "Make it, or choose another.")
    if to.exists() and not (to.is_file() and (not file.size(to) or archive.is_backup(to))):
        cure = "Give the name of a new file, such as table.zip."
        raise UserError(to, "this exists already, and is not a backup", cure)


def _copy_journal(journal: Path, to: Path, warn: Warn) -> None:
    def on_loss(loss: str) -> None:
        warn(f"{journal} is damaged, so the backup has what could be read. {loss}")

    os.close(os.open(journal, os.O_RDONLY))  # SQLite would not say why it cannot be opened.
    copying.copy(journal, to, on_loss)


def _named_files(table: Table, folder: Path, warn: Warn) -> Iterator[Path]:
    """Only those in the table file's folder, so that `restore` need write nowhere else."""
    paths = [
        path
        for path in sorted(hook_arguments(table, folder))
        if os.path.isfile(path) and not str(path).startswith(_SYSTEM_FOLDERS)  # noqa: PTH113
    ]
    for key, path in named_by(table):
        if os.path.exists(path):  # noqa: PTH110
            paths.append(path)
        else:
            warn(f"What {key} names cannot be found, so it is not in the backup.")
    for path in paths:
        if folder not in path.parents or not is_plain(str(path.relative_to(folder))):
            warn(f"{path} is not in the backup. Copy it yourself, or keep it in {folder}.")
        elif path.is_dir():
            yield from (it for it in sorted(path.iterdir()) if it.is_file() and is_plain(it.name))
        else:
            yield path
