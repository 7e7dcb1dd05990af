"""The family's choices outlast the menu, the end of a game and a restart."""

import pytest

from firmware_host.referee.setup import same_again

PLAYERS = [{"name": "Ada", "colour": "yellow", "board": 3}, {"name": "Bo", "colour": "green"}]
CHOICES = {"level": "referee", "players": PLAYERS, "first": 2, "auto_pass": True}


@pytest.fixture
def switch_on(play, tmp_path):
    return lambda players=None, **sections: play(None, players, None, state=tmp_path, **sections)


def setup(table):
    return table.daemon.snapshot().setup


def take_the_menus_offer(table):
    table.open_menu()
    table.press(*["pass"] * 4, gap=1)
    return setup(table)


def play_a_family_game(table):
    table.tap("new_game", game="turtle", **CHOICES)
    for row in (1, 2, 3):
        table.tap("set_ball", player=1, row=row, space=4)
    assert table.state.over
    return setup(table)


@pytest.mark.parametrize(("game", "rule"), [("turtle", {}), ("snails", {"dice": "table"})])
def test_the_menu_keeps_what_it_does_not_ask_about(play, game, rule):
    table = play()
    table.tap("new_game", game=game, **CHOICES, **rule)
    before, after = setup(table), take_the_menus_offer(table)
    assert len(table.events("game_started")) == 3
    assert (after.players, after.first, after.auto_pass) == (before.players, 2, True)
    assert after.table_rolls == bool(rule)


def test_the_first_seat_starts_once_the_one_that_did_is_gone(play):
    table = play()
    table.tap("new_game", game="turtle", level="referee", players=[*PLAYERS, {}], first=3)
    table.open_menu()
    table.press("pass", "pass", "two", "pass", "pass", gap=1)
    assert (setup(table).names, table.state.player) == (("Ada", "Bo"), 1)


def test_restarts_after_a_finished_game_start_the_preset_and_offer_the_family(switch_on):
    with switch_on() as table:
        played = play_a_family_game(table)
    for _ in range(2):
        with switch_on() as table:
            assert setup(table).names == ("Red", "Blue")
    assert same_again(take_the_menus_offer(switch_on())) == same_again(played)


@pytest.mark.parametrize(
    "change", [{"players": 3}, {"play": {"players": 3}}, {"kiosk": {"enabled": True}}]
)
def test_other_flags_another_preset_and_a_kiosk_forget_the_family(switch_on, change):
    with switch_on() as table:
        play_a_family_game(table)
    assert take_the_menus_offer(switch_on(**change)).names[:2] == ("Red", "Blue")
