"""Which files make up a table."""

import os
from collections.abc import Iterator
from pathlib import Path

from firmware_host.table import Table

JOURNALS = ("journal.sqlite", "sim.sqlite")
BESIDE_A_JOURNAL = (".mqtt", ".pieces")
"""The endings of the files that go with a journal: the broker's place in it, and virtual pieces."""
SETTINGS = ("volume.json", "tokens.json", "last-table.toml")
"""The rest of the state folder that is worth keeping. Clips are made again when they are needed."""
STATE_FILES = (*SETTINGS, *(name + end for name in JOURNALS for end in ("", *BESIDE_A_JOURNAL)))


def named_by(table: Table) -> Iterator[tuple[str, Path]]:
    """Each file or folder that the table file names, with the key that names it."""
    sound, mqtt = table.sound, table.mqtt
    named = [
        ("[sound] recordings", sound.recordings),
        ("[sound] piper", sound.piper),
        ("[sound] piper", sound.piper and f"{sound.piper}.json"),
        ("[mqtt] password_file", mqtt and mqtt.password_file),
        ("[mqtt] ca_file", mqtt and mqtt.ca_file),
    ]
    return ((key, full_path(name)) for key, name in named if isinstance(name, str))


def hook_arguments(table: Table, folder: Path) -> set[Path]:
    """Each argument of each hook, as if it named a file. Hooks run in the table file's `folder`."""
    return {full_path(folder / argument) for hook in table.hooks for argument in hook.run}


def full_path(path: Path | str) -> Path:
    """With no `..` left in it. Links are not followed, so it stays as the table file has it."""
    return Path(os.path.normpath(Path(path).absolute()))


def is_plain(name: str) -> bool:
    """Whether a relative path stays in its folder, and passes through nothing that is hidden."""
    return all(part and not part.startswith(".") for part in name.split("/")) and "\0" not in name
