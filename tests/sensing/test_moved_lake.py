"""Somebody nudges the lake, and the river with it, while the beams stay where they are."""

import pytest

from firmware_host.table.loading import load_table
from firmware_host.workshop.lake.trial import Conditions, Score, trial
from tests.sensing.test_health import faults
from tests.sim.zone_figures import outcomes_on
from tests.support import CARDBOARD, further

LAKE = load_table(CARDBOARD).lake


@pytest.mark.trial
@pytest.mark.parametrize("nudge", [10, 10j, further(-10), further(-10j)])
def test_the_calls_follow_it_and_are_seldom_sure_but_wrong(nudge):
    score = Score.of(trial(LAKE, 3, Conditions(nudge_mm=nudge, flicks=200)))
    assert score.sure_but_wrong <= 0.01
    assert score.right >= 0.88


@pytest.mark.trial
def test_it_is_named_through_a_restart_until_it_is_put_back_and_forgotten(cardboard, tmp_path):
    with cardboard(level="lights", state=tmp_path) as table:
        list(outcomes_on(table, seed=2, flicks=80))
        assert faults(table) == []
        list(outcomes_on(table, seed=2, flicks=80, nudge_mm=10))
        assert faults(table) == [("lake_moved", "lake", True)]
    table = cardboard(level="lights", state=tmp_path)
    table.tap("forget_lake")
    assert faults(table) == [("lake_moved", "lake", active) for active in (True, False)]


def test_a_lake_with_no_hollow_is_not_taken_to_have_moved(cardboard):
    table = cardboard(level="lights")
    for rest in [(0, 0), (60, 10), (135, -10), (20, -15)] * 10:
        table.flick(rest)
        table.press("pass")
    assert sum(table.daemon.snapshot().sensors.lake.learnt.moved) < 0.05
