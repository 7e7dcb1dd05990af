"""A broken wire is named, shown and worked round, and ordinary play names nothing."""

import itertools

import pytest

from firmware_host.table.loading import load_table
from tests.sensing.test_health import faults
from tests.support import CARDBOARD, TABLE

FILE = load_table(TABLE)
RIVER, FINISH = FILE.lake.river, FILE.race.finish
ALL_THREE = ("top", "middle", "bottom")


def blips(table, pin, count, seconds=0.015):
    for _ in range(count):
        table.pulse(pin, seconds)
        table.advance(2)


def take_turns(table, count, to="centre"):
    for _ in range(count):
        table.flick(to)
        table.advance(2)
        table.press("pass")


@pytest.mark.parametrize("from_the_start", [False, True])
@pytest.mark.parametrize("button", ["undo", "top"])
def test_a_stuck_button_is_named_and_the_others_work(play, button, from_the_start):
    pin = FILE.panel[button]
    table = play(jammed={pin: True} if from_the_start else None)
    table.world.wiring.jam(pin, True)
    table.advance(20)
    assert faults(table) == []
    table.advance(15)
    assert "orange" in table.lit("status")[0]
    table.press("pass", hold=4)
    table.world.wiring.mend(pin)
    table.advance(1)
    assert (table.state.player, table.daemon.snapshot().menu_open) == (2, False)
    assert faults(table) == [("button_stuck", pin, active) for active in (True, False)]


def test_while_pass_is_stuck_the_next_flick_passes_the_turn(play):
    table = play(jammed={FILE.panel["pass"]: True})
    table.advance(31)
    table.flick("centre")
    table.flick("edge")
    table.world.wiring.mend(FILE.panel["pass"])
    table.advance(1)
    table.flick("edge")
    assert table.pick("turtle_landed", "player", "zone") == [(1, "centre"), (2, "edge")]


@pytest.mark.parametrize(("file", "turns"), [(TABLE, 4), (CARDBOARD, 8)])
def test_a_blind_lake_is_named_and_makes_no_sure_call(play, file, turns):
    pins = [beam.pin for beam in load_table(file).lake.beams]
    table = play(file=file, jammed=dict.fromkeys(pins, False))
    take_turns(table, turns)
    assert faults(table) == [("lake_blind", "lake", True)]
    assert not any(table.pick("turtle_landed", "sure"))
    for pin in pins:
        table.world.wiring.mend(pin)
    table.flick("centre")
    assert faults(table)[1:] == [("lake_blind", "lake", False)]


def test_short_flicks_skipped_turns_and_races_do_not_make_a_lake_blind(play):
    table = play()
    take_turns(table, 10, to="miss")
    table.press(*["pass"] * 20)
    table.tap("new_game", game="snails", level="lights", players=[{}, {}])
    table.press(*["pass"] * 20, gap=10)
    assert faults(table) == []


@pytest.mark.parametrize("seconds", [0.001, 0.003, 0.005])
@pytest.mark.parametrize("file", [TABLE, CARDBOARD])
def test_a_blip_in_any_beam_is_no_flick(play, file, seconds):
    table = play(file=file)
    for pin in (pin for pin, name in table.table.switches.items() if "beam" in name):
        take_turns(table, 1)
        blips(table, pin, 1, seconds)
    assert set(table.pick("turtle_landed", "zone")) == {"centre"}
    assert len(table.events("turtle_landed")) == len(table.events("turn_ended"))


@pytest.mark.parametrize("seconds", [0.005, 0.015, 0.2])
def test_a_loose_river_wire_is_named_left_out_and_trusted_again(play, seconds):
    table = play()
    blips(table, RIVER, 12, seconds)
    assert faults(table) == [("beam_loose", RIVER, True)]
    table.press("pass")
    blips(table, RIVER, 3, seconds)
    assert table.state.landing is None
    take_turns(table, 4)
    assert table.pick("turtle_landed", "zone", "sure")[-4:] == [("centre", True)] * 4
    assert faults(table)[1:] == [("beam_loose", RIVER, False)]


def test_a_loose_river_wire_is_named_in_the_midst_of_play(play):
    table = play()
    for _ in range(6):
        blips(table, RIVER, 4)
        take_turns(table, 1)
    assert faults(table) == [("beam_loose", RIVER, True)]
    assert table.pick("turtle_landed", "zone").count("centre") == 6


def test_a_turtle_carried_back_through_the_river_in_every_turn_is_no_fault(play):
    table = play()
    for _ in range(20):
        blips(table, RIVER, 2, 0.08)
        take_turns(table, 1)
    assert (faults(table), table.pick("turtle_landed", "zone").count("centre")) == ([], 20)


def test_a_run_of_short_flicks_that_pass_the_turn_is_no_fault(play):
    table = play(play={"auto_pass": True})
    for _ in range(10):
        blips(table, RIVER, 1, 0.06)
        table.advance(8)
    assert (faults(table), table.pick("turtle_landed", "player")) == ([], [1, 2] * 5)


def test_a_blip_in_the_finish_beam_is_no_finish_and_a_loose_one_is_left_out(play):
    race = play("snails")
    race.press("four", *ALL_THREE)
    race.roll("red", 0.3, rest=0)
    blips(race, FINISH, 6)
    assert faults(race) == [("beam_loose", FINISH, True)]
    race.roll("red", 0.3, rest=0)
    blips(race, FINISH, 1, 0.2)
    assert race.state.podium == ()
    race.press("flag")
    assert race.state.podium == (1,)


@pytest.mark.parametrize("cut", [False, True])
def test_a_cut_finish_wire_is_named_by_the_finish_that_it_misses(play, cut):
    race = play("snails", jammed={FINISH: False} if cut else None)
    race.press("one", *ALL_THREE, "flag")
    race.cross_finish("red")
    race.press("pass")
    assert faults(race) == [("beam_silent", FINISH, True)] * cut


@pytest.mark.parametrize("level", [False, True])
@pytest.mark.parametrize("dead", ["a", "b"])
def test_a_dead_encoder_channel_is_named_and_gives_no_verdict(play, dead, level):
    pin = getattr(FILE.race.snails[0], dead)
    race = play("snails")
    race.world.wiring.jam(pin, level)
    for _ in range(2):
        race.press("one")
        race.roll("red", 1)
        race.press("pass", "pass")
    assert faults(race) == [("encoder_silent", pin, True)]
    assert race.pick("turn_ended", "verdict")[::2] == [None, None]
    race.press("two")
    assert race.daemon.snapshot().scene.caption == "Red: go 2 turns"
    race.world.wiring.mend(pin)
    race.roll("red", 0.2)
    assert faults(race)[1:] == [("encoder_silent", pin, False)]
    assert race.daemon.snapshot().scene.caption.startswith("Red: 0 of 2")


@pytest.mark.parametrize("per_second", [0.25, 3])
def test_a_dead_channel_is_named_by_a_slow_or_quick_push_with_pauses(play, per_second):
    race = play("snails", jammed={FILE.race.snails[0].b: False})
    for _ in range(5):
        race.roll("red", 0.6, per_second)
    assert faults(race) == [("encoder_silent", FILE.race.snails[0].b, True)]


@pytest.mark.parametrize("rests", [[0.12], [0.3], [5], [0.02, 0.02, 0.02, 0.02, 0.02, 0.5]])
def test_a_shell_may_rest_on_an_edge_and_tremble_for_ever(play, rests):
    race = play("snails")
    race.press("one")
    race.roll("red", 1)
    for counts, rest in zip((1, -1) * 150, itertools.cycle(rests), strict=False):
        race.roll("red", counts / 96, rest=rest)
    race.press("pass")
    assert (faults(race), race.pick("turn_ended", "verdict")) == ([], ["exact"])


def test_a_shell_that_trembles_on_an_edge_is_no_fault_and_keeps_its_verdict(play):
    race = play("snails")
    for _ in range(3):
        race.press("one")
        race.roll("red", 1)
        for counts in (1, -1) * 25:
            race.roll("red", counts / 96, rest=0.02)
        race.press("pass", "pass")
    assert (faults(race), set(race.pick("turn_ended", "verdict"))) == ([], {"exact"})
