"""Run these where the package is installed: `pip install . && pytest`."""

from pathlib import Path

import pytest

TABLE = Path(__file__).parent.parent / "table.toml"
HOLES = {10: "GPIO5", 30: "GPIO6", 50: "GPIO13"}


@pytest.fixture
def table(sim_table):
    return sim_table("skeeball", table=TABLE)


def roll(table, *scores):
    for points in scores:
        table.pulse(HOLES[points], 0.04)
        table.advance(2)


def test_five_balls_make_a_game(table):
    roll(table, 10, 50, 30)
    table.press("pass")
    assert table.pick("ball_rolled", "points", "total") == [(10, 10), (50, 60), (30, 90), (0, 90)]
    assert not table.state.over
    roll(table, 50)
    assert table.pick("game_over", "places") == [[1]]
    assert table.said()[-2:] == ["50!", "You scored 140. Well played!"]


def test_the_lights_count_the_balls_down_and_the_points_up(table):
    roll(table, 50, 50)
    assert table.lit("balls") == ["white"] * 3 + [None] * 6
    assert table.lit("ring") == ["red"] * 10 + ["dim red"] * 14


def test_the_number_of_balls_is_a_setting(sim_table, tmp_path):
    (tmp_path / "table.toml").write_text(TABLE.read_text().replace("balls = 5", "balls = 1"))
    table = sim_table("skeeball", table=tmp_path / "table.toml")
    roll(table, 30)
    assert table.state.over


def test_undo_gives_a_ball_back(table):
    roll(table, 10, 30)
    table.press("undo")
    assert table.state.rolls == (10,)


def test_noise_and_a_rattle_do_not_score(table):
    for seconds in (0.001, 0.04, 0.04):
        table.pulse(HOLES[30], seconds)
        table.advance(0.1)
    assert table.state.rolls == (30,)


def test_a_ball_that_sticks_scores_once_and_is_named(table):
    table.pulse(HOLES[50], 20)
    assert table.state.rolls == (50,)
    assert table.pick("fault", "subject", "active") == [("GPIO13", True), ("GPIO13", False)]


def test_a_game_carries_on_after_a_restart(sim_table, tmp_path):
    before = sim_table("skeeball", table=TABLE, state=tmp_path)
    roll(before, 10, 50)
    before.close()
    after = sim_table("skeeball", table=TABLE, state=tmp_path)
    roll(after, 30)
    assert after.state.rolls == (10, 50, 30)
