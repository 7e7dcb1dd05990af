"""Signals find their pins whatever scopes they are in."""

import json

import pytest

from firmware_host.recording.replay import match_signals
from firmware_host.recording.vcd import read_vcd
from firmware_host.table.loading import parse_table
from tests.support import TABLE, tableref

PINS = parse_table('nodes.lake = {}\npanel = { pass = "GPIO17", undo = "lake:GP3" }')
ONLY_B_IS_PRESSED = "#0 1a 1b\n#10 0b\n#200 1b\n#999\n"


def scope(name, *inside):
    return f"$scope module {name} $end {' '.join(inside)} $upscope $end"


def wire(code, name):
    return f"$var wire 1 {code} {name} $end"


@pytest.fixture
def write(tmp_path):
    def write(*header, body=ONLY_B_IS_PRESSED):
        path = tmp_path / "trace.vcd"
        path.write_text("\n".join(("$timescale 1 ms $end", *header, "$enddefinitions $end", body)))
        return path

    return write


def replay(path, *maps):
    """Whether the turn was passed, and what was said about it."""
    done = tableref("replay", path, "--table", TABLE, "--json", *(f"--map={it}" for it in maps))
    assert done.returncode == 0, done.stderr
    events = [json.loads(line)["event"] for line in done.stdout.splitlines()]
    return "turn_ended" in events, done.stderr


@pytest.mark.parametrize(
    ("header", "pins"),
    [
        (scope("libsigrok", wire("a", "table.GPIO17")), ["GPIO17"]),
        (wire("a", "top.my table.gpio17 [0]"), ["GPIO17"]),
        (scope("top", scope("table", wire("a", "GPIO17"))), ["GPIO17"]),
        (wire("a", "table.lake:GP3"), ["lake:GP3"]),
        (wire("a", "table.\\lake:GP3"), ["lake:GP3"]),
        (wire("a", "table.lake.GP3"), ["lake:GP3"]),
        (scope("lake", wire("a", "GP3")), ["lake:GP3"]),
        (scope("top", wire("a", "GPIO17"), scope("probe", wire("a", "GPIO17"))), ["GPIO17"]),
        (wire("a", "table.17"), []),
        (wire("a", "lake.3"), []),
        (wire("a", "GPIO17.enable"), []),
        (wire("a", "pond.GP3"), []),
        ("$var wire 2 a table.GPIO17 $end", []),
    ],
)
def test_which_pin_a_name_means(write, header, pins):
    with read_vcd(write(header), warn=pytest.fail) as trace:
        assert list(match_signals(trace, PINS, {}, pytest.fail).values()) == pins


@pytest.mark.parametrize(
    "header",
    [
        (scope("left", wire("a", "GPIO17")), scope("right", wire("b", "GPIO17"))),
        (wire("a", "left.GPIO17"), wire("b", "right.GPIO17")),
        (wire("b", "right.GPIO17"), wire("a", "GPIO17")),
    ],
)
def test_of_two_with_one_name_the_first_is_used_and_the_warning_gives_the_other(write, header):
    passed, said = replay(write(*header))
    assert (passed, "--map right.GPIO17=GPIO17." in said) == (False, True)
    assert replay(write(*header), "right.GPIO17=GPIO17") == (True, "")


@pytest.mark.parametrize("name", ["D0", "table.D0", "libsigrok.table.D0"])
def test_a_map_may_leave_out_scopes(write, name):
    path = write(scope("libsigrok", wire("a", "table.AD0"), wire("b", "table.D0")))
    assert replay(path, f"{name}=GPIO17") == (True, "")


def test_a_map_that_could_mean_two_signals_lists_them(write):
    path = write(wire("a", "left.D0"), wire("b", "right.D0"))
    done = tableref("replay", path, "--table", TABLE, "--map", "D0=GPIO17")
    assert (done.returncode, "one of: left.D0, right.D0." in done.stderr) == (2, True)

    path = write(scope("left", wire("b", "D0")), scope("right", wire("a", "D0")))
    passed, said = replay(path, "D0=GPIO17")
    assert (passed, "one of: left.D0, right.D0." in said) == (True, True)
    assert replay(path, "left.D0=GPIO17") == (True, "")
