"""A table as plain data that is safe to show or to attach to a bug report."""

import re
from typing import Any

import msgspec

from firmware_host.table.schema import Table
from firmware_host.table.section import SECRET_KEYS

HIDDEN = "(hidden)"

_URL_LOGIN = re.compile(r"(?<=://).*@")


def without_secrets(table: Table) -> dict[str, Any]:
    """Every key, with defaults filled in and in its standard spelling."""
    plain: dict[str, Any] = _hide(msgspec.to_builtins(table))
    for hook in plain["hooks"]:
        hook["run"][1:] = [HIDDEN] * len(hook["run"][1:])
    return plain


def _hide(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _hide(inner, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_hide(item, key) for item in value]
    if isinstance(value, str):
        return HIDDEN if key in SECRET_KEYS else _URL_LOGIN.sub(f"{HIDDEN}@", value)
    return value
