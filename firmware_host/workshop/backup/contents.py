"""Which files make up a table."""

import os
import re
from pathlib import Path

from firmware_host.table import Table
from firmware_host.table.loading import MAX_BYTES

JOURNALS = ("journal.sqlite", "sim.sqlite")
BESIDE_A_JOURNAL = (".mqtt", ".pieces")
"""The endings of the files that go with a journal: the broker's place in it, and virtual pieces."""
TOKENS = "tokens.json"
SETTINGS = ("volume.json", TOKENS, "last-table.toml")
"""The rest of the state folder that is worth keeping. Clips are made again when they are needed."""
STATE_FILES = (*SETTINGS, *(name + end for name in JOURNALS for end in ("", *BESIDE_A_JOURNAL)))

_WORDS = (r'"([^"\n]+)', r"'([^'\n]+)", r"=\s*([^\n#]+)", r"([^\s\"'=,\[\]\u2018-\u201e]+)")
"""Text in either kind of quotes, a whole value that lacks them, and any word."""


def named_by(table: Table) -> list[tuple[str, str]]:
    """Each key that names a file or folder, with its path as it is written."""
    sound, mqtt = table.sound, table.mqtt
    named = [
        ("[sound] recordings", sound.recordings),
        ("[sound] piper", sound.piper),
        ("[sound] piper", sound.piper and f"{sound.piper}.json"),
        ("[mqtt] password_file", mqtt and mqtt.password_file),
        ("[mqtt] ca_file", mqtt and mqtt.ca_file),
    ]
    return [(key, name) for key, name in named if isinstance(name, str)]


def hook_arguments(table: Table) -> set[str]:
    """Any of these may name a file. Hooks run in the table file's folder."""
    return {argument for hook in table.hooks for argument in hook.run}


def possible_names(table_file: Path) -> set[str]:
    """Whatever might name a file or folder, in a table file that has a mistake in it."""
    with table_file.open("rb") as file:
        text = os.fsdecode(file.read(MAX_BYTES).replace(b"\0", b""))
    found = {word.strip() for pattern in _WORDS for word in re.findall(pattern, text)}
    words = {word for word in found if is_plain(Path(word).name)}
    return words | {f"{word}.json" for word in words}  # A Piper voice has two files.


def full_path(path: Path | str) -> Path:
    """With no `..` left in it. Links are not followed, so it stays as the table file has it."""
    return Path(os.path.normpath(Path(path).absolute()))


def is_plain(name: str) -> bool:
    """Whether a relative path stays in its folder, and passes through nothing that is hidden."""
    return all(part and not part.startswith(".") for part in name.split("/")) and "\0" not in name
