"""Says in plain words what the schema wanted. Only a faulty file loads this."""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec import inspect as types

from firmware_host.plugins import built_in
from firmware_host.table.game_sections import table_type
from firmware_host.table.pins import NODE_NAME
from firmware_host.table.problems import KeyPath, Problem, choose_from, dotted
from firmware_host.table.spelling import fold, nearest
from firmware_host.table.text import shorten


def unknown_key(key: str, known: Collection[str], at: KeyPath) -> Problem:
    cause = f"unknown key {shorten(key)}" + (f" in {dotted(at)}" if at else "")
    cure = f"The nearest known key is `{nearest(key, known, cutoff=0)}`."
    if homes := [path[:-1] for path in every_key() if fold(str(path[-1])) == fold(key)]:
        places = (f"under {dotted(home)}" if home else "above the first section" for home in homes)
        cure = f"Move it: it belongs {' or '.join(places)}. {cure}"
    elif not nearest(key, known):
        cure += f" Those allowed here are: {', '.join(known)}."
        cure += "" if at else " If it is a game's section, install that game."
    return Problem((*at, key), cause, cure)


def missing_key(kind: Any, at: KeyPath) -> Problem:
    if at == ("panel",):
        cure = 'Add the line [panel], and under it the pin of that button: pass = "GPIO17".'
        return Problem(at, "there is no `[panel]` section, so no `pass` button", cure)
    return Problem(at, f"{dotted(at)} is missing", f"Add it: {_describe(types.type_info(kind))}.")


def wrong_value(value: Any, kind: Any, at: KeyPath) -> Problem:
    wanted = _members(types.type_info(kind))
    cure = f"Make it {_describe(types.type_info(kind))}."
    if isinstance(wanted[0], types.LiteralType) and isinstance(value, str):
        cure = choose_from(value, wanted[0].values)
    # Where text or a section is wanted, what was written instead may hold a password.
    plain = types.IntType, types.FloatType, types.BoolType, types.LiteralType
    if isinstance(value, list):
        found = f"a list of {len(value)}"
    elif isinstance(value, dict):
        found = "a section"
    elif isinstance(value, str) and not value.strip():
        found = "empty"
    elif isinstance(wanted[0], plain):
        found = shorten(value) if isinstance(value, str) else str(value).lower()
    else:
        found = "this text" if isinstance(value, str) else "a value without quotes"
    subject = f"item {at[-1] + 1} of {dotted(at)}" if isinstance(at[-1], int) else dotted(at)
    return Problem(at, f"{subject} cannot be {found}", cure)


def every_key(kind: types.Type | None = None, at: KeyPath = ()) -> Iterator[KeyPath]:
    """The way to each key of the schema. `NAME` stands for a name of the owner's choosing."""
    for member in _members(kind or types.type_info(table_type(built_in().values()))):
        match member:
            case types.StructType(fields=fields):
                for field in fields:
                    yield (*at, field.encode_name)
                    yield from every_key(field.type, (*at, field.encode_name))
            case types.DictType(key_type=types.LiteralType(values=keys)):
                yield from ((*at, str(key)) for key in keys)
            case types.DictType(value_type=inner):
                yield from every_key(inner, (*at, "NAME"))
            case types.VarTupleType(item_type=inner):
                yield from every_key(inner, at)


def _members(kind: types.Type) -> list[types.Type]:
    if isinstance(kind, types.Metadata):
        return _members(kind.type)
    if isinstance(kind, types.UnionType):
        return [member for each in kind.types for member in _members(each)]
    return [] if isinstance(kind, types.NoneType) else [kind]


def _describe(kind: types.Type) -> str:
    return ", or ".join(map(_describe_one, _members(kind)))


def _describe_one(kind: types.Type) -> str:
    match kind:
        case types.BoolType():
            return "true or false"
        case types.IntType() | types.FloatType():
            limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
            bounds = " and ".join(f"{word} {n}" for word, n in limits.items() if n is not None)
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return f"{noun}, {bounds}" if bounds else noun
        case types.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case types.StrType(pattern=str(pattern)) if NODE_NAME in pattern:
            return "a name of up to 22 letters, digits, - and _"
        case types.StrType(pattern=str(pattern)):
            return f"text that fits the pattern {pattern}"
        case types.StrType():
            return f"text in quotes{_size(kind.min_length, kind.max_length, 'characters')}"
        case types.TupleType(item_types=items):
            return f"a [list] of {len(items)}, each {_describe(items[0])}"
        case types.VarTupleType():
            return f"a [list]{_size(kind.min_length, kind.max_length, 'items')}"
        case types.StructType(fields=fields):
            return f"a section, whose keys are: {', '.join(f.encode_name for f in fields)}"
    return "a [section]"


def _size(least: int | None, most: int | None, unit: str) -> str:
    if most is None:
        return f", of {least} or more {unit}" if least else ""
    return f", of {least or 'up'} to {most} {unit}"
