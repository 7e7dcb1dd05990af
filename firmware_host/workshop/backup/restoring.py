"""Checks a backup, and then puts it in the place of whatever table is there."""

import filecmp
import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_host.daemon import store
from firmware_host.daemon.claim import claim
from firmware_host.daemon.store import copying
from firmware_host.errors import UserError
from firmware_host.replace import backup_path
from firmware_host.table import Table, TableFile, read_table_text
from firmware_host.table.text import shorten
from firmware_host.workshop.backup.archive import NAMED, STATE, TABLE, Backup, damaged, open_backup
from firmware_host.workshop.backup.contents import (
    BESIDE_A_JOURNAL,
    JOURNALS,
    SETTINGS,
    hook_arguments,
    named_by,
)
from firmware_host.workshop.backup.swap import Swap


@dataclass
class Restored:
    table_file: Path | None = None
    """None if the backup has none."""
    kept: list[Path] = field(default_factory=list)
    """Where the files that were replaced are now."""
    warnings: list[str] = field(default_factory=list)


def restore(path: Path, state: Path, table_file: Path) -> Restored:
    """Raises UserError or what is in `store.UNREADABLE`, and then nothing has changed."""
    with open_backup(path) as backup, ExitStack() as lock, Swap() as swap:
        table = _checked_table(backup)
        if not state.exists():
            swap.make_folder(state, 0o750)
        _claim(state, lock)
        beside_table = _prepare_table(backup, swap, table_file, state) if table else {}
        in_state = _prepare_state(backup, swap, state)
        done = Restored(table_file if table else None)
        for target, draft in beside_table.items():
            if swap.put(draft, target, keep_as := backup_path(target)):
                done.kept.append(keep_as)
        folders = (state / f"before-restore-{number}" for number in count(1))
        aside = next(each for each in folders if not os.path.lexists(each))
        for name, new in in_state.items():
            swap.put(new, state / name, aside / name)
        done.kept += [aside] if aside.exists() else []
    done.warnings = _not_found(backup, table, table_file.parent) if table else []
    return done


def _claim(state: Path, lock: ExitStack) -> None:
    """Keep the table from starting until the restore is over."""
    try:
        handle = claim(state)
    except UserError:
        if not state.is_dir():
            raise
        cure = "Stop it first. For the service, run `sudo systemctl stop tableref`."
        raise UserError(state, "a table is running here", cure) from None
    if handle is not None:
        lock.callback(os.close, handle)


def _checked_table(backup: Backup) -> Table | None:
    table = None
    if TABLE in backup.manifest.modes:
        with TemporaryDirectory() as folder:
            backup.extract(TABLE, copy := Path(folder, TABLE))
            try:
                table = TableFile(read_table_text(copy), str(copy)).table
            except UserError as error:
                place = error.place.replace(str(copy), f"{backup.path}: {TABLE}")
                cure = "If it needs a game or a later tableref, install that first."
                raise UserError(place, error.cause, f"Nothing was changed. {cure}") from None
    named = {path for _, path in named_by(table)} if table else set()
    before = Path(backup.manifest.table_folder or "")
    hooked = hook_arguments(table, before) if table else set()
    for name in backup.within(NAMED):
        if (was := before / name) not in hooked and named.isdisjoint((was, was.parent)):
            raise damaged(backup.path, f"its table file does not name {shorten(name)}")
    return table


def _prepare_table(backup: Backup, swap: Swap, table_file: Path, state: Path) -> dict[Path, Path]:
    """The drafts of the table file and the files that it names, by the path that each will take."""
    targets = {NAMED + name: table_file.parent / name for name in backup.within(NAMED)}
    targets[TABLE] = table_file.resolve()
    drafts, service = {}, state.stat()
    for name, target in targets.items():
        if target.exists() and not target.is_file():
            raise UserError(target, "this is not a file", "Move it, or give another --table FILE.")
        backup.extract(name, draft := swap.draft(target))
        if target.exists() and filecmp.cmp(draft, target, shallow=False):
            continue
        mode, folder = backup.manifest.modes[name] & 0o755 | 0o600, target.parent.stat()
        if service.st_uid == folder.st_uid:
            _give(draft, folder.st_uid, folder.st_gid, mode)
        else:  # The table runs as the owner of its state, who may read these but not change them.
            _give(draft, folder.st_uid, service.st_gid, mode | (mode & 0o500) >> 3)
        drafts[target] = draft
    return drafts


def _prepare_state(backup: Backup, swap: Swap, state: Path) -> dict[str, Path | None]:
    """The draft of each file, in the order of replacing. None means that the file must go."""
    drafts: dict[str, Path | None] = dict.fromkeys(SETTINGS)
    journals = [name for name in JOURNALS if name in backup.within(STATE)]
    for journal in journals:
        # A log that stayed would be replayed into the new journal, so the journal comes last.
        endings = (*BESIDE_A_JOURNAL, "-wal", "-shm", ".seq", "")
        drafts |= dict.fromkeys(journal + ending for ending in endings)
    for name in backup.within(STATE):
        backup.extract(STATE + name, draft := swap.draft(state / name))
        drafts[name] = draft
    for journal in journals:
        _check_journal(backup, draft := swap.draft(state / journal))
        copying.number_after(draft, copying.last_number_known(state / journal))
        drafts[journal + ".seq"] = store.beside(draft, ".seq")
    owner = state.stat()
    for draft in filter(None, drafts.values()):
        _give(draft, owner.st_uid, owner.st_gid, 0o600)
    return drafts


def _check_journal(backup: Backup, draft: Path) -> None:
    try:
        copying.check(draft)
    except store.Damaged:
        raise damaged(backup.path, "its journal is damaged") from None
    except UserError as error:
        raise UserError(backup.path, error.cause, "Upgrade tableref.") from None


def _give(draft: Path, owner: int, group: int, mode: int) -> None:
    """As far as this user and this disk allow."""
    with suppress(PermissionError):
        draft.chmod(mode)
        os.chown(draft, owner, group)


def _not_found(backup: Backup, table: Table, folder: Path) -> list[str]:
    warnings, before = [], Path(backup.manifest.table_folder or "")
    for key, path in named_by(table):
        if not os.path.exists(path):  # noqa: PTH110
            moved = folder / path.relative_to(before) if before in path.parents else None
            there = moved and os.path.exists(moved)  # noqa: PTH110
            cure = f"Change it to {moved}." if there else "Copy it from the old card."
            warnings.append(f"What {key} names is not on this machine. {cure}")
    return warnings
