"""Sensors that each stand for a zone."""

from functools import partial

import pytest

from firmware_host.table.lake import Zones
from tests.sensing.test_health import faults
from tests.support import ZONED

RIVER, CENTRE, NEAR, FAR = "GPIO4", "GPIO5", "GPIO6", "GPIO13"
BETWEEN_THE_BEAMS = (30, 0)


@pytest.fixture
def drawer(play):
    return partial(play, file=ZONED, level="lights")


def calls(table):
    return table.pick("turtle_landed", "player", "zone", "sure")


def cover(table, *pins, seconds):
    """Have just these sensors active for a while."""
    for pin in (CENTRE, NEAR, FAR):
        table.world.wiring.set(pin, pin in pins)
    table.advance(seconds)


def take_turns(table, *rests):
    for rest in rests:
        table.flick(rest)
        table.press("pass")


@pytest.mark.parametrize("kind", ["beam", "reflective"])
@pytest.mark.parametrize(
    ("rest", "zone", "sure"),
    [
        ((0, 0), "centre", True),
        ((-60, 0), "edge", True),
        ((60, 0), "edge", True),
        (BETWEEN_THE_BEAMS, "miss", False),
        ((150, 0), "miss", False),
        ((-200, 0), "miss", False),
    ],
)
def test_the_call_is_where_the_turtle_rests_and_not_what_it_crossed(drawer, kind, rest, zone, sure):
    table = drawer(lake={"zone_sensors": kind})
    table.flick(rest)
    table.advance(3)
    assert (calls(table), table.events("move_refused")) == ([(1, zone, sure)], [])


def test_a_turtle_on_two_sensors_gets_the_better_zone(drawer):
    table = drawer()
    table.pulse(RIVER, 0.02)
    cover(table, NEAR, seconds=0.1)
    cover(table, NEAR, CENTRE, seconds=0.5)
    assert calls(table) == [(1, "centre", True)]


@pytest.mark.parametrize(("kind", "sure"), [("beam", False), ("reflective", True)])
def test_a_hard_flick_may_be_thrown_along_a_beam_so_its_call_is_unsure(drawer, kind, sure):
    table = drawer(lake={"zone_sensors": kind})
    table.pulse(RIVER, 0.02)
    cover(table, NEAR, seconds=0.02)
    cover(table, seconds=0.02)
    cover(table, CENTRE, seconds=0.5)
    assert calls(table) == [(1, "centre", sure)]


def test_a_slow_turtle_is_not_called_on_its_way(drawer):
    table = drawer()
    table.pulse(RIVER, 0.05)
    cover(table, CENTRE, seconds=0.35)
    cover(table, seconds=0.6)
    cover(table, FAR, seconds=0.5)
    assert calls(table) == [(1, "edge", True)]


@pytest.mark.parametrize("river_s", [0, 0.003, 0.7])
def test_a_hand_in_the_lake_scores_nothing_and_costs_nothing(drawer, river_s):
    table = drawer()
    table.pulse(RIVER, river_s)
    table.perform(table.world.lake.hand_in_lake((0, 0), seconds=2), 2)
    table.flick("edge")
    assert (calls(table), faults(table)) == ([(1, "edge", True)], [])


@pytest.mark.parametrize("hand", [(), (NEAR,), (NEAR, CENTRE, FAR)])
def test_a_sleeve_across_the_river_gives_way_to_the_flick(drawer, hand):
    table = drawer()
    table.pulse(RIVER, 0.1)
    cover(table, *hand, seconds=0.3 if len(hand) == 1 else 2)
    cover(table, seconds=2)
    table.flick("edge")
    assert (calls(table)[-1], table.events("move_refused")) == ((1, "edge", True), [])


def test_a_hand_that_is_quick_to_the_turtle_leaves_its_call_but_not_sure(drawer):
    table = drawer()
    table.pulse(RIVER, 0.02)
    cover(table, FAR, seconds=0.3)
    cover(table, FAR, CENTRE, seconds=0.3)
    cover(table, seconds=2)
    assert calls(table) == [(1, "edge", False)]


@pytest.mark.parametrize("wait", [0.2, 3])
def test_a_leftover_turtle_scores_nothing_even_with_sleeves_across_the_river(drawer, wait):
    table = drawer()
    table.flick("centre", fetch=False)
    table.press("pass")
    table.advance(600)
    for _ in range(3):
        table.pulse(RIVER, 0.1)
        table.advance(wait)
    table.fetch_turtle()
    table.flick("edge")
    assert (calls(table), faults(table)) == ([(1, "centre", True), (2, "edge", True)], [])


@pytest.mark.parametrize(("rest", "zone"), [((0, 0), "centre"), ((100, 0), "miss")])
def test_pass_just_after_the_turtle_stops_calls_it_for_its_own_player(drawer, rest, zone):
    table = drawer()
    table.perform(table.world.lake.flick(rest), 0.05)
    table.press("pass", gap=3)
    assert (table.pick("turtle_landed", "player", "zone"), table.state.player) == ([(1, zone)], 2)


def test_a_turtle_that_lies_there_through_a_restart_is_no_fault_and_no_call(drawer, tmp_path):
    with drawer(state=tmp_path) as table:
        take_turns(table, "edge")
    table = drawer(state=tmp_path, jammed={CENTRE: True})
    table.advance(120)
    table.world.wiring.mend(CENTRE)
    table.advance(1)
    table.flick("edge")
    assert (calls(table), faults(table)) == ([(2, "edge", True)], [])


def test_sensors_that_are_all_active_at_the_start_are_named_with_their_own_cure(drawer):
    pins = (CENTRE, NEAR, FAR)
    table = drawer(lake={"zone_sensors": "reflective"}, jammed=dict.fromkeys(pins, True))
    assert faults(table) == [("beam_blocked", pin, True) for pin in pins]
    assert all("turn its screw" in message for message in table.pick("fault", "message"))


def test_a_stuck_sensor_is_named_left_out_and_taken_back(drawer):
    table = drawer()
    table.world.wiring.jam(CENTRE, True)
    table.advance(1)
    take_turns(table, "edge", "edge", "edge", "miss")
    assert table.pick("turtle_landed", "zone", "sure") == [("edge", False)] * 3 + [("miss", False)]
    table.world.wiring.mend(CENTRE)
    table.advance(1)
    take_turns(table, "centre")
    assert calls(table)[-1] == (1, "centre", True)
    assert faults(table) == [("beam_stuck", CENTRE, active) for active in (True, False)]


@pytest.mark.parametrize("gap", [0.003, 0.15])
@pytest.mark.parametrize("warning_s", [0, 4])
def test_a_flickering_sensor_does_not_take_the_call_and_is_taken_back(drawer, gap, warning_s):
    table = drawer()

    def flicker():
        for blocked in (True, False) * round((warning_s + 4) / gap / 2):
            table.world.wiring.jam(CENTRE, blocked)
            yield gap

    table.world.perform(flicker())
    table.advance(warning_s)
    table.flick("edge")
    table.advance(8)
    assert table.pick("turtle_landed", "zone") == ["edge"]
    assert faults(table) == [("beam_chattering", CENTRE, active) for active in (True, False)]


def test_a_lake_that_sees_nothing_is_named_but_not_for_a_few_unlucky_flicks(drawer):
    table = drawer(jammed=dict.fromkeys((CENTRE, NEAR, FAR), False))
    take_turns(table, *["centre"] * 7)
    assert faults(table) == []
    take_turns(table, "centre")
    assert faults(table) == [("lake_blind", "lake", True)]


def test_a_cut_river_wire_is_named_after_three_turns_and_then_calls_go_on(drawer):
    table = drawer(jammed={RIVER: False})
    take_turns(table, "centre", "edge", "centre", "edge")
    assert (calls(table), faults(table)) == ([(2, "edge", False)], [("beam_silent", RIVER, True)])
    table.world.wiring.mend(RIVER)
    take_turns(table, "centre")
    assert calls(table)[-1] == (1, "centre", True)


def test_with_no_river_a_turtle_at_rest_is_called_once_and_not_surely(drawer):
    table = drawer(lake={"river": None})
    take_turns(table, "centre", (-60, 0), (150, 0))
    table.flick("edge", fetch=False)
    table.press("pass")
    table.world.wiring.set(FAR, False)  # It flickers as the turtle is nudged.
    table.advance(0.05)
    cover(table, FAR, seconds=3)
    table.fetch_turtle()
    table.advance(3)
    assert calls(table) == [(1, "centre", False), (2, "edge", False), (2, "edge", False)]
    assert table.events("move_refused") == []


@pytest.mark.parametrize(("seconds", "zones"), [(0.8, ["centre"]), (2, ["edge", "centre"])])
def test_with_no_river_only_a_lingering_hand_is_called_and_gives_way(drawer, seconds, zones):
    table = drawer(lake={"river": None})
    table.perform(table.world.lake.hand_in_lake((70, 0), seconds), 1)
    table.flick("centre")
    assert table.pick("turtle_landed", "zone") == zones


@pytest.mark.parametrize("river", ["lake:GP0", "GPIO14"])
def test_sensors_on_a_node_are_called_as_promptly(play, river):
    zones = Zones(("lake:GP1",), ("lake:GP2", "lake:GP3"))
    table = play(lake={"beams": (), "river": river, "zones": zones})
    table.perform(table.world.lake.flick((0, 0)), 0.5)
    assert calls(table) == [(1, "centre", True)]
    table.fetch_turtle()
    table.press("pass")
    take_turns(table, "edge", BETWEEN_THE_BEAMS)
    assert calls(table)[1:] == [(2, "edge", True), (1, "miss", False)]
