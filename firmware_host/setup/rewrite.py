"""Writes the differences between two tables into a table file, and leaves the rest as it is."""

from typing import Any

import tomlkit
from msgspec import Struct
from msgspec.structs import fields

from firmware_host.table.editing import child, get, put
from firmware_host.table.schema import Lights, Table
from firmware_host.table.spelling import find_key

_KNOWN_BY = {"snails": "colour", "beams": "from_mm"}
"""The lists whose items are edited in place, with the key that tells one item from another."""


def rewritten(text: str, old: Table, new: Table) -> str:
    """`old` is the table that `text` describes."""
    document = tomlkit.parse(text)
    _write(document, old, new)
    return tomlkit.dumps(document)


def _write(section: Any, old: object, new: object) -> None:
    before, after = _keys(old), _keys(new)
    for key in before | after:
        was, value = before.get(key), after.get(key)
        if value == was:
            continue
        if value in (None, (), {}):
            section.pop(find_key(section, key) or key, None)
        elif isinstance(value, Struct | dict):
            if not find_key(section, key) and not isinstance(section, tomlkit.TOMLDocument):
                section[key] = tomlkit.inline_table()  # A heading could split dotted keys.
            _write(child(section, key), was or {}, value)
        elif key in _KNOWN_BY and isinstance(items := get(section, key), list):
            _write_items(items, _KNOWN_BY[key], was or (), value)
        else:
            put(section, key, _plain(value))


def _write_items(items: list[Any], key: str, old: tuple[Any, ...], new: tuple[Any, ...]) -> None:
    if len(old) == len(new):
        for written, item, successor in zip(items, old, new, strict=True):
            _write(written, item, successor)
        return
    wanted = {getattr(item, key): item for item in new}
    for index, item in reversed(list(enumerate(old))):
        if successor := wanted.pop(getattr(item, key), None):
            _write(items[index], item, successor)
        else:
            del items[index]
    for item in wanted.values():
        items.append(_inline(item) if isinstance(items, tomlkit.items.Array) else _plain(item))


def _keys(value: Any) -> dict[str, Any]:
    if not isinstance(value, Struct):
        return dict(value)
    keys = {field.encode_name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Lights) and (value.leds or value.segments == Lights().segments):
        keys["segments"] = None  # The file need not give them, and with `leds` it may not.
    return keys


def _inline(item: Struct) -> Any:
    table = tomlkit.inline_table()
    table.update(_plain(item))
    return table


def _plain(value: Any) -> Any:
    """A value as a person would write it, without the keys that are at their defaults."""
    if isinstance(value, Struct):
        given = ((field, getattr(value, field.name)) for field in fields(value))
        return {field.encode_name: _plain(it) for field, it in given if it != field.default}
    if isinstance(value, tuple):
        array = tomlkit.array()
        array.extend(_inline(it) if isinstance(it, Struct) else _plain(it) for it in value)
        return array.multiline(len(value) > 1 and isinstance(value[0], Struct))
    return int(value) if isinstance(value, float) and value.is_integer() else value
