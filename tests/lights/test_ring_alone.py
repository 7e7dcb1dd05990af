"""The cardboard table has one ring of twelve pixels, and a child must read everything from it."""

from itertools import groupby

import pytest
from msgspec.structs import replace

from firmware_host.games.scene import Lamp, Scene, dots
from firmware_host.games.turtle.lights import show
from firmware_host.games.turtle.state import Landing
from firmware_host.lights.painter import Painter
from firmware_host.lights.palette import DARK
from firmware_host.table import load_table
from tests.support import ROOT

TABLE = load_table(ROOT / "wiring" / "cardboard.toml")


@pytest.fixture
def cardboard(sim_table):
    return lambda game="turtle", level="lights": sim_table(game, 2, level, table=TABLE)


def runs(ring):
    """The stretches of one colour, going once round a ring whose ends meet."""
    found = [colour for colour, _ in groupby(ring)]
    return found[1:] if len(found) > 1 and found[0] == found[-1] else found


def test_the_whole_ring_is_the_players_colour_until_the_turtle_lands(cardboard):
    table = cardboard()
    assert table.lit("ring") == ["red"] * 3 + ["dim red"] * 9
    table.press("two", "pass")
    assert table.lit("ring") == ["dim blue"] * 3 + ["blue"] * 3 + ["dim blue"] * 6


@pytest.mark.parametrize(("button", "tiles"), [("one", 1), ("two", 2), ("three", 3)])
def test_there_is_a_white_spot_for_each_tile_to_flip(cardboard, button, tiles):
    table = cardboard()
    table.press(button)
    assert runs(table.lit("ring")) == ["white", "dim red"] * tiles


def test_a_swim_ring_adds_an_orange_spot(cardboard):
    table = cardboard(level="referee")
    table.press("one", "pass", "pass", "three")
    assert runs(table.lit("ring"))[::2] == ["white", "white", "white", "orange"]


@pytest.mark.parametrize(("sure", "pictures"), [(True, 1), (False, 2)])
def test_the_spots_pulse_when_the_table_is_unsure(cardboard, sure, pictures):
    now, painter = cardboard().daemon.snapshot(), Painter(TABLE.lights)
    scene = show(now.setup, replace(now.state, landing=Landing("edge", sure)))
    assert len({painter.paint(scene, (), beat / 2) for beat in range(6)}) == pictures


@pytest.mark.parametrize(("button", "turns"), [("one", 1), ("two", 2), ("three", 3), ("four", 4)])
def test_the_race_shows_an_arc_for_each_shell_turn_to_make(cardboard, button, turns):
    race = cardboard("snails")
    race.press(button)
    assert runs(race.lit("ring")) == ["red", None] * turns


@pytest.mark.parametrize("count", range(1, 13))
def test_no_arc_of_the_menu_or_of_the_trinkets_is_lost(count):
    colours = ("gold", "pink", "cyan") * 4 if count > 6 else ("white",) * 6
    frame = Painter(TABLE.lights).paint(Scene(ring=dots(tuple(map(Lamp, colours[:count])))), (), 0)
    assert sum(colour != DARK for colour, _ in groupby(frame)) == count


def test_a_fault_takes_the_last_pixel_once_there_has_been_time_to_count_the_spots():
    def changed(scene, after):
        def frame(kinds):
            painter = Painter(TABLE.lights)
            painter.paint(scene, kinds, 0)
            return painter.paint(scene, kinds, after)

        well, faulty = frame(()), frame(["disk"])
        return [pixel for pixel in range(12) if well[pixel] != faulty[pixel]]

    counting = Scene(ring=(Lamp("blue"),), count=(Lamp("white"), None))
    assert changed(Scene(ring=(Lamp("blue"),)), after=0) == [11]
    assert (changed(counting, after=2), changed(counting, after=4)) == ([], [11])


def test_a_race_in_which_the_table_rolls_shows_its_faults_too(play):
    race = play("snails", file=ROOT / "wiring" / "cardboard.toml", play={"dice": "table"})
    race.press("two")
    race.daemon.report_fault("battery_low", "red", "Low.")
    race.advance(4)
    assert "yellow" in race.lit("ring")[-1]
