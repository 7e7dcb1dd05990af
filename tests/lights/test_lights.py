"""What a child who cannot read sees. Places and numbers are checked, as well as colours."""

import random
from itertools import pairwise

import pytest

from firmware_host.sim.players import autoplay
from firmware_host.table.schema import Segment
from tests.support import current_ma


def places(table, segment):
    return [place for place, lamp in enumerate(table.lit(segment), 1) if lamp]


def pulses(table, segment):
    seen = set()
    for _ in range(4):
        table.advance(0.3)
        seen.add(table.leds(segment))
    return len(seen) > 1


def test_whose_turn_it_is(play):
    table = play(players=3)
    table.press("pass", "pass")
    assert table.lit("players") == [None, None, "green", None]
    assert table.lit("ring") == ["dim green"] * 12 + ["green"] * 6 + ["dim green"] * 6


@pytest.mark.parametrize(("rest", "place"), [((135, 0), 1), ("edge", 2), ("centre", 3)])
def test_the_zone_and_the_tiles_to_flip(play, rest, place):
    table = play()
    table.flick(rest)
    assert places(table, "zone") == [place]
    assert table.lit("count") == ["white"] * place + [None] * (4 - place)
    assert not pulses(table, "zone")


def test_the_swim_rings_flip_and_flips_that_are_used(play):
    table = play()
    table.press("one", "pass", "pass")
    assert table.lit("count") == ["dim orange", None, None, None]
    table.press("two", "middle")
    assert table.lit("count") == ["dim white", "white", "orange", None]
    assert places(table, "rows") == [2]


def test_an_unsure_call_pulses_until_somebody_confirms_it(play):
    table = play()
    table.flick((45, 0))
    assert table.pick("turtle_landed", "sure") == [False]
    assert pulses(table, "zone")
    table.press("three")
    assert not pulses(table, "zone")


def test_pass_pulses_once_the_turn_looks_complete(play):
    table = play()
    table.advance(30)
    assert not pulses(table, "pass")
    table.press("one", "top")
    assert pulses(table, "pass")
    table.press("pass", "two")
    assert not pulses(table, "pass")
    table.advance(5)
    assert pulses(table, "pass")


def test_a_shell_turn_fills_up_then_go_stop_and_back_up(play):
    race = play("snails")
    race.press("two")
    race.roll("red", 1.5)
    assert race.lit("ring") == ["red"] * 12 + ["dim red"] * 12
    assert race.lit("count") == ["red", "dim white", None, None]
    assert places(race, "zone") == [1]
    race.roll("red", 0.5)
    assert (race.lit("ring"), places(race, "zone")) == (["red"] * 24, [2])
    race.roll("red", 0.25)
    assert (places(race, "ring"), places(race, "zone")) == ([1, 2, 3, 4, 5, 6], [3])
    assert pulses(race, "zone")


def test_a_refused_move_is_a_soft_broken_ring_for_a_moment(play):
    table = play()
    before = table.leds()
    table.press("four", gap=0.1)
    assert table.lit("ring") == (["dim sand"] * 3 + [None] * 3) * 4
    table.advance(1)
    assert table.leds() == before


def test_the_celebration_moves_and_then_rests_on_the_podium(play):
    race = play("snails")
    race.press("pass", *("top", "middle", "bottom", "flag", "pass") * 2)
    race.advance(1)
    assert pulses(race, "ring")
    race.advance(11)
    assert (race.lit("ring"), race.lit("count")) == (["blue"] * 24, ["blue", "red", None, None])
    assert not pulses(race, "ring")


def test_segments_and_their_lengths_come_from_the_table_file(play):
    segments = (Segment("gap", 2), Segment("players", 8, reverse=True))
    table = play(lights={"segments": segments})
    assert len(table.leds()) == 10
    assert table.lit("players") == [None] * 6 + ["red"] * 2


def test_the_lights_go_out_when_the_table_stops(play):
    table = play()
    table.close()
    assert set(table.leds()) == {(0, 0, 0)}


def most_changes_in_a_second(frames):
    most = 0
    for pixel in range(len(frames[0][1])):
        pairs = pairwise(frames)
        times = [t for (_, before), (t, after) in pairs if before[pixel] != after[pixel]]
        most = max(
            [most, *(sum(t <= u <= t + 1 for u in times[n : n + 20]) for n, t in enumerate(times))]
        )
    return most


@pytest.mark.parametrize("game", ["turtle", "snails"])
def test_a_whole_game_keeps_to_three_flashes_a_second_and_to_the_current_budget(play, game):
    table = play(game, lights={"brightness": 1, "budget_ma": 300})
    table.perform(autoplay(table.world, 1))
    assert most_changes_in_a_second(table.frames) <= 6
    assert 60 < max(current_ma(frame) for _, frame in table.frames) <= 300


def test_so_does_a_child_who_hammers_the_buttons_and_scrubs_a_snail(play):
    race, chance = play("snails"), random.Random(1)
    for _ in range(60):
        race.press(chance.choice(["one", "four", "undo", "flag"]), hold=0.01, gap=0)
        race.roll("red", chance.choice([1, -1]), per_second=15, rest=0)
    assert most_changes_in_a_second(race.frames) == 6
    race.tap("new_game", game="turtle", level="lights", players=[{}, {}])
    race.advance(0.5)
    assert race.leds() == play().leds()


def test_a_snail_is_told_to_stop_even_while_a_spare_trinket_is_shown(play):
    race = play("snails")
    race.press("one", "top", "top")
    race.roll("red", 1)
    assert (places(race, "ring"), places(race, "zone")) == ([21, 22, 23, 24], [2])
