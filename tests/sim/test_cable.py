"""Play through simulated nodes whose links misbehave, on the virtual clock."""

import json
from random import Random

import pytest

from firmware_host.table.loading import parse_table
from tests.nodes.tables import KEY
from tests.support import TABLE, further, tableref

RACE = f"""
    [panel]
    pass = "GPIO17"
    two = "GPIO23"
    top = "red:GP0"
    [nodes]
    red = {{ battery = "red:GP28" }}
    blue = {{ port = "socket://127.0.0.1:7420", key = "{KEY}" }}
    [race]
    snails = [
      {{ colour = "red", a = "red:GP4", b = "red:GP5", reverse = true }},
      {{ colour = "blue", sda = "blue:GP6", scl = "blue:GP7" }},
    ]
"""


@pytest.fixture
def race(sim_table):
    return sim_table("snails", 2, "referee", table=parse_table(RACE))


@pytest.fixture
def lake(sim_table):
    return sim_table("turtle", 2, "referee", table=TABLE)


def cable(table, name):
    return table.world.wiring.cables[name]


def status(table):
    return {name and name.removeprefix("dim ") for name in table.lit("status")}


def cut(table, name, after, lasting):
    def script():
        yield after
        cable(table, name).unplug()
        yield lasting
        cable(table, name).replug()

    table.world.perform(script())


def test_both_kinds_of_encoder_count_turns(race):
    race.roll("red", 2)
    race.press("pass")
    race.roll("blue", 4)
    race.roll("blue", -1)
    race.press("pass")
    assert race.pick("turn_ended", "turns") == [2, 3]


@pytest.mark.parametrize("phase", [0, 0.2, 0.4, 0.6, 0.79, 3])
def test_an_absent_node_shows_within_2_s_and_is_in_use_within_2_s_of_its_return(lake, phase):
    lake.advance(phase)
    cable(lake, "lake").unplug()
    lake.advance(2)
    assert status(lake) == {"purple"}
    lake.press("two", "pass")
    cable(lake, "lake").replug()
    lake.advance(2)
    assert status(lake) == {None}
    lake.flick("centre")
    assert lake.pick("turtle_landed", "player", "zone") == [(1, "edge"), (2, "centre")]


def test_a_low_battery_shows_within_2_s(race):
    race.advance(10)
    for volts, colour in ((2.1, "yellow"), (2.8, None)):
        cable(race, "red").set_battery(volts)
        race.advance(2)
        assert status(race) == {colour}


@pytest.mark.parametrize("colour", ["red", "blue"])
def test_a_reboot_makes_no_phantom_turns(race, colour):
    if colour == "blue":
        race.press("pass")
    race.roll(colour, 2.6)
    cable(race, colour).reboot()
    race.advance(1)
    race.roll(colour, 0.4)
    assert race.pick("shell_turned", "turns") == [1, 2, 3]


def test_a_reboot_before_the_turtle_reaches_the_lake_loses_nothing(lake):
    lake.clock.call_at(lake.clock.time() + 0.1, cable(lake, "lake").reboot)
    lake.flick("centre")
    assert lake.pick("turtle_landed", "player", "zone") == [(1, "centre")]


def test_a_reboot_in_mid_lake_calls_nothing_and_costs_no_turn(lake):
    lake.clock.call_at(lake.clock.time() + 0.4, cable(lake, "lake").reboot)
    lake.flick("centre")
    assert lake.events("turtle_landed") == []
    lake.flick("edge")
    assert lake.pick("turtle_landed", "player", "zone") == [(1, "edge")]


def test_spoilt_lines_lose_no_12_ms_pulse(lake):
    cable(lake, "lake").damage(0.1)
    for _ in range(100):
        lake.pulse("lake:GP27", 0.012)
        lake.advance(2.5)
        lake.press("pass")
    assert lake.pick("turtle_landed", "zone") == ["miss"] * 100


def test_spoilt_lines_lose_no_press(race):
    cable(race, "red").damage(0.1)
    for _ in range(100):
        race.press("top")
    assert len(race.events("trinket_collected") + race.events("move_refused")) == 100


@pytest.mark.parametrize("turns", [20, further(300)])
def test_every_shell_count_is_exact_through_damage_and_cuts(race, turns):
    rng, rolled = Random(3), []
    for seed, colour in enumerate(("red", "blue")):
        cable(race, colour).damage(0.1, seed)
    for turn in range(turns):
        colour = ("red", "blue")[turn % 2]
        rolled.append(rng.randint(1, 4))
        cut(race, colour, rng.uniform(0, 2), rng.uniform(0.05, 3))
        race.roll(colour, rolled[-1] + 0.5, per_second=2)
        race.roll(colour, -0.5, rest=7)
        race.press("pass")
    assert race.pick("turn_ended", "turns") == rolled


@pytest.mark.parametrize("flicks", [30, pytest.param(300, marks=pytest.mark.trial)])
def test_no_cut_is_called_as_a_landing(lake, flicks):
    rng, called = Random(4), {"short": [], "long": []}
    cable(lake, "lake").damage(0.1)
    for _ in range(flicks):
        zone, kind = rng.choice(["edge", "centre"]), rng.choice(list(called))
        before = len(lake.events("turtle_landed"))
        cut(lake, "lake", rng.uniform(0, 0.5), rng.uniform(0.05, 0.6) if kind == "short" else 2)
        lake.flick(zone, fetch=False)
        lake.advance(2)
        calls = lake.pick("turtle_landed", "zone")[before:]
        assert calls in ([], [zone])
        called[kind].append(bool(calls))
        lake.fetch_turtle()
        lake.press("pass")
    assert sum(called["short"]) >= 0.9 * len(called["short"])
    assert not all(called["long"])


def test_a_recording_of_a_bad_link_replays_to_the_same_events(sim_table, tmp_path):
    recording, table = tmp_path / "race.vcd", tmp_path / "race.toml"
    table.write_text(RACE)
    with sim_table("snails", 2, "referee", table=table, record=recording) as race:
        cable(race, "red").damage(0.2)
        cut(race, "red", 1, 2.5)
        race.roll("red", 4)
        cable(race, "red").set_battery(2)
        race.press("top", "pass")
        cable(race, "blue").reboot()
        race.roll("blue", 2, rest=2)
    replayed = tableref("replay", recording, "--table", table, "--json").stdout
    assert [json.loads(line) for line in replayed.splitlines()][:-1] == json.loads(
        json.dumps(race.events())
    )
    assert {"node_away", "battery_low"} <= set(race.pick("fault", "kind"))
    assert KEY not in recording.read_text()


@pytest.mark.parametrize("colour", ["red", "blue"])
def test_a_reboot_in_mid_push_is_named_and_costs_that_turns_verdict_alone(race, colour):
    race.press(*["pass"] * (colour == "blue"), "two")
    race.roll(colour, 0.7, rest=0)
    cable(race, colour).unplug()
    race.roll(colour, 1.3, rest=2)
    cable(race, colour).reboot()
    cable(race, colour).replug()
    race.advance(3)
    assert race.pick("fault", "kind", "subject", "active").count(("node_restarted", colour, True))
    assert "orange" in status(race)
    race.press("pass", "pass", "two")
    race.roll(colour, 2)
    race.press("pass")
    assert race.pick("turn_ended", "verdict")[-3:] == [None, "exact", "exact"]
    assert not race.daemon.snapshot().faults


@pytest.mark.parametrize(("unseen", "verdict"), [(0, "exact"), (1, None)])
def test_after_a_reboot_before_the_push_only_a_right_count_is_believed(race, unseen, verdict):
    race.press("two")
    cable(race, "red").unplug()
    race.roll("red", unseen)
    cable(race, "red").reboot()
    cable(race, "red").replug()
    race.advance(3)
    race.roll("red", 2 - unseen)
    race.press("pass")
    assert race.pick("turn_ended", "verdict") == [verdict]


def test_a_dead_channel_on_a_node_is_named_by_its_snail(race):
    race.world.wiring.jam("red:GP5", False)
    race.press("two")
    race.roll("red", 4)
    race.press("pass")
    assert race.pick("fault", "kind", "subject") == [("encoder_silent", "red")]
    assert race.pick("turn_ended", "verdict") == [None]
