"""Decides which of a recording's signals drives each of the table's pins."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from firmware_host.recording.vcd import Trace
from firmware_host.recording.vcd_header import Declared
from firmware_host.table import Table
from firmware_host.table.pins import parse_pin


def match_signals(
    trace: Trace,
    table: Table,
    mapped: Mapping[str, str],
    warn: Callable[[str], None] = lambda text: None,
) -> dict[str, str]:
    """The pin that each signal drives: the one it is `mapped` to, or the one it is named after.

    Of several that are named after one pin, the first is used, and one with no scope in its own
    name comes before one with.
    """
    names = {each.name for each in trace.declared}
    rivals: dict[str, list[Declared]] = {}
    for each in sorted(trace.declared, key=lambda each: "." in each.name):
        if each.name.endswith("[0]") and each.name.removesuffix("[0]") + "[1]" in names:
            continue  # A bit of a vector, and not a single wire that was given an index.
        pin = _pin_named(each)
        if pin in table.inputs and pin not in mapped.values() and each.signal not in mapped:
            rivals.setdefault(pin, []).append(each)
    pins = {}
    for pin, named in rivals.items():
        first, *others = _distinct(named)
        pins[first.signal] = pin
        if others:
            cause = f"{first.path} and {others[0].path} are both named after {pin}"
            warn(f"{cause}. The first is used: for the other, add --map {others[0].path}={pin}.")
    return pins | {**mapped}


def find_signals(trace: Trace, written: str) -> list[Declared]:
    """The signals that a person may mean by a name, with all, some or none of its scopes."""
    whole = [each for each in trace.declared if each.path == written]
    ending = [each for each in trace.declared if each.path.endswith(f".{written}")]
    return _distinct(whole or ending)


def _pin_named(declared: Declared) -> str | None:
    """`GPIO17` for `table.GPIO17`, and `lake:GP3` for `table.lake:GP3` or `table.lake.GP3`."""
    scopes, _, name = declared.path.removesuffix("[0]").rpartition(".")
    name = name.removeprefix("\\")  # libsigrok keeps Verilog's escape when it adds the scope.
    if name.strip().isdecimal():
        return None  # A logic analyser numbers its channels, and channel 4 is not GPIO4.
    for written in (name, f"{scopes.rpartition('.')[2]}:{name}"):
        with suppress(ValueError):
            return parse_pin(written)
    return None


def _distinct(declared: Iterable[Declared]) -> list[Declared]:
    """Leave out aliases: a simulator lists one wire again in each scope that it passes through."""
    firsts: dict[object, Declared] = {}
    for each in declared:
        firsts.setdefault(each.bit, each)
    return list(firsts.values())
