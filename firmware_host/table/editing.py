"""Finding and setting the keys of a table file's tomlkit document, however the file spells them."""

from typing import Any

import tomlkit

from firmware_host.table.problems import KeyPath
from firmware_host.table.spelling import find_key


def get(parent: Any, name: str) -> Any:
    """A section, or an empty stand-in if the file has none."""
    return parent.get(find_key(parent, name) or name, {})


def listed(parent: Any, name: str) -> list[Any]:
    """A list of sections. A list of one may be written without its brackets."""
    found = get(parent, name)
    return [found] if found and isinstance(found, dict) else list(found)


def put(section: Any, name: str, value: object) -> None:
    section[find_key(section, name) or name] = value


def put_at(parent: Any, at: KeyPath, value: object) -> None:
    """Set a key or an item, however deep. One that the file leaves to its default is left so."""
    key, *rest = at
    if isinstance(key, str) and not (key := find_key(parent, key) or ""):
        return
    if rest[:1] == [0] and not isinstance(parent[key], list):
        del rest[0]  # A list of one, without its brackets.
    if rest:
        put_at(parent[key], tuple(rest), value)
    else:
        parent[key] = value


def child(parent: Any, name: str, holds_sections: bool = False) -> Any:
    """A section, which is added if the file has none."""
    key = find_key(parent, name) or name
    if key not in parent:
        inline = isinstance(parent, tomlkit.items.InlineTable)
        parent[key] = tomlkit.inline_table() if inline else tomlkit.table(holds_sections)
    return parent[key]
