"""No single slip may cost a game, and nor may an edit of the table file."""

import json

import pytest
from msgspec.structs import replace

from firmware_host.journal import store
from firmware_host.referee import match
from firmware_host.referee.checkpoint import is_damaged, steps_until
from firmware_host.table.loading import load_table
from tests.support import TABLE, checkpoint, tableref


def new_game(table, game="snails", players=3):
    table.tap("new_game", game=game, level="referee", players=[{}] * players)


def by_the_menu(table):
    table.open_menu()
    table.press(*["pass"] * 4)


@pytest.mark.parametrize("slip", [new_game, by_the_menu])
def test_undo_brings_back_the_game_that_a_new_one_replaced_with_its_own_steps(play, slip):
    table = play()
    table.press("three", "top", "top")
    before = table.state
    slip(table)
    assert table.state != before
    table.press("undo")
    assert table.state == before
    assert [each["event"] for each in table.events()[-2:]] == ["game_resumed", "move_undone"]
    table.press("undo", "middle")
    assert table.state.balls[0] == (1, 1, 0)


def test_the_way_back_outlasts_moves_in_the_new_game_a_second_slip_and_a_restart(play, tmp_path):
    with play(state=tmp_path) as table:
        table.press("three", "top")
        new_game(table)
        new_game(table, players=4)
        table.press("two")
    table = play(None, None, None, state=tmp_path)
    table.press("undo", "undo", "undo", "top")
    assert table.state.balls == ((2, 0, 0), (0, 0, 0))
    assert [game.setup.game for game in store.games(table.daemon.journal.path)] == ["turtle"]


def test_only_the_last_game_that_was_played_is_kept(play):
    table = play()
    for players in (3, 4):
        table.press("two")
        new_game(table, "turtle", players)
    table.press(*["undo"] * 3)
    assert len(table.state.balls) == 3
    assert table.pick("move_refused", "reason") == ["nothing_to_undo"]


def test_a_race_that_comes_back_has_its_shells_angles_and_its_count(play):
    race = play("snails")
    race.press("two")
    race.roll("red", 1.5)
    new_game(race)
    race.roll("red", 0.25)
    race.press("undo")
    race.roll("red", 0.25)
    race.press("pass")
    assert race.pick("turn_ended", "turns", "verdict") == [(2, "exact")]


def test_going_for_the_menu_with_undo_first_does_not_bring_the_old_game_back(play):
    table = play()
    new_game(table)
    table.world.wiring.set(table.table.panel["undo"], True)
    table.advance(0.5)
    table.pulse(table.table.panel["pass"], 3.5)
    assert table.daemon.snapshot().menu_open
    assert len(table.state.trinkets) == 3


def test_a_kiosk_never_goes_back_to_other_visitors_game(play, tmp_path):
    with play(state=tmp_path) as table:
        new_game(table)
    kiosk = play(None, None, None, state=tmp_path, kiosk={"enabled": True})
    kiosk.press("undo", "two")
    new_game(kiosk, "turtle")
    kiosk.press("undo")
    assert kiosk.pick("move_refused", "reason") == ["nothing_to_undo"] * 2


def test_a_recording_of_it_replays_exactly(play, tmp_path):
    with play("snails", record=tmp_path / "slip.vcd") as race:
        race.roll("red", 1.5)
        new_game(race, "turtle")
        race.press("undo")
        race.roll("red", 0.5)
    replayed = tableref("replay", tmp_path / "slip.vcd", "--json").stdout.splitlines()
    assert [json.loads(line) for line in replayed[:-1]] == race.events()


def test_undo_steps_are_bounded_in_memory_and_in_the_journal(play, tmp_path, monkeypatch):
    monkeypatch.setattr(match, "MOST_STEPS", 10)
    table = play(level="lights", state=tmp_path)
    table.press(*["pass"] * 25)
    assert len(store.load(table.daemon.journal.path).steps) == 10
    table.press(*["undo"] * 11)
    assert (table.state.turn, table.pick("move_refused", "reason")) == (16, ["nothing_to_undo"])


def recolour(*colours):
    snails = load_table(TABLE).race.snails[: len(colours)]
    return {"snails": tuple(replace(s, colour=c) for s, c in zip(snails, colours, strict=True))}


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (("red", "blue", "green", "yellow"), ("pink", "blue", "green", "yellow")),
        (("red", "blue"), ("pink", "blue")),
        (("red", "blue"), ("pink", "purple")),
        (("red",), ("blue",)),
    ],
)
def test_a_snail_that_is_recoloured_in_mid_race_races_on(play, tmp_path, was, now):
    with play("snails", state=tmp_path, race=recolour(*was)) as race:
        race.press("two", "top")
        race.roll("red", 1.5)
    race = play("snails", state=tmp_path, race=recolour(*now))
    race.roll(now[0], 0.5)
    race.press("pass")
    [(names, colours)] = race.pick("game_resumed", "names", "colours")
    assert (names[0], colours[0], len(set(colours))) == (now[0].capitalize(), now[0], 2)
    assert race.pick("turn_ended", "turns", "verdict") == [(2, "exact")]


@pytest.mark.parametrize(
    ("game", "wrong"),
    [
        ("turtle", {"player": 3}),
        ("turtle", {"player": 0}),
        ("turtle", {"balls": ((5, 0, 0), (0, 0, 0))}),
        ("turtle", {"balls": ((0, 0), (0, 0, 0))}),
        ("turtle", {"rings": (False,)}),
        ("snails", {"podium": (3,)}),
        ("snails", {"podium": (1, 2)}),
        ("snails", {"over": True}),
        ("snails", {"dice": 9}),
        ("snails", {"angles": (0.0,)}),
    ],
)
def test_a_stored_state_that_is_out_of_range_is_not_resumed(play, game, wrong):
    table = play(game)
    table.press("one", "two", "three")
    saved, steps = checkpoint(table).saved, checkpoint(table).steps
    broken = replace(saved.state, **wrong)
    assert (is_damaged(saved), is_damaged(replace(saved, state=broken))) == (False, True)
    stored = [steps[0], replace(steps[1], state=broken), steps[2]]
    assert steps_until(saved, stored, is_damaged) == (steps[2],)
