"""A kiosk's fixed games and level and its locked menu: on the panel, and after a restart."""

import json
import random

import pytest
from click.testing import CliRunner

from firmware_host.cli import replay
from firmware_host.errors import UserError
from firmware_host.table.loading import load_table
from tests.support import DRAWER, TABLE

TWO_BUTTONS = {"file": DRAWER, "panel": {"pass": "GPIO17", "undo": "GPIO3"}}
WIN = ("three", "top", "middle", "bottom", "pass") * 6 + ("three", "top", "middle", "bottom")


def kiosk(**keys):
    return {"kiosk": {"enabled": True, **keys}}


def choices(table):
    """Go once round the menu's question."""
    seen = []
    while (choice := table.daemon.snapshot().menu) not in seen:
        seen.append(choice)
        table.press("undo")
    return seen


def playing(table):
    setup = table.daemon.snapshot().setup
    return setup.game, setup.level


def replayed(path):
    lines = CliRunner().invoke(replay.command, [str(path), "--json"]).stdout.splitlines()
    return [json.loads(line) for line in lines[:-1]]


def test_the_kiosks_game_and_level_are_its_preset(play):
    table = play(None, None, None, **kiosk(games=("snails",), level="lights", abandoned_s=5))
    table.advance(6)
    table.press("pass")
    assert table.pick("game_started", "game", "level") == [("snails", "lights")] * 2


def test_the_keys_do_nothing_until_the_kiosk_is_enabled(play):
    table = play(kiosk={"games": ("snails",), "level": "lights", "lock_menu": True})
    table.open_menu()
    assert (playing(table), len(choices(table))) == (("turtle", "referee"), 5)


@pytest.mark.parametrize("asked", [("turtle", 2, None), (None, 2, "referee")])
def test_a_flag_cannot_ask_for_anything_else(play, asked):
    with pytest.raises(UserError, match=r"this kiosk plays only .* under \[kiosk\]"):
        play(*asked, **kiosk(games=("snails",), level="lights"))


def test_the_menu_offers_only_its_games_and_does_not_ask_a_fixed_level(play):
    table = play(None, None, None, **kiosk(games=("snails",), level="lights"))
    table.open_menu()
    assert "Turtle Splash!" not in choices(table)
    table.press("pass")
    assert choices(table) == ["2 players", "3 players", "4 players"]
    table.press("pass", "pass")
    assert table.pick("game_started", "game", "level") == [("snails", "lights")] * 2


@pytest.mark.parametrize("page", [True, False])
def test_two_buttons_are_not_offered_a_level_that_they_cannot_win(play, page):
    table = play(level="lights", web={"enabled": page}, **TWO_BUTTONS, **kiosk())
    table.open_menu()
    table.press("pass", "undo", "pass", "pass")
    assert table.pick("game_started", "level", "players") == [("lights", 2), ("lights", 3)]


@pytest.mark.parametrize(("page", "level"), [(True, "referee"), (False, "lights")])
def test_unless_the_owner_has_chosen_it_and_there_is_a_page(play, tmp_path, page, level):
    sections = {"play": {"level": "referee"}, "web": {"enabled": page}} | TWO_BUTTONS | kiosk()
    with play(record=tmp_path / "game.vcd", **sections) as table:
        table.open_menu()
        table.press(*["pass"] * 4)
    assert table.pick("game_started", "level") == ["referee", level]
    assert replayed(tmp_path / "game.vcd") == table.events()


def test_no_race_is_offered_to_a_snail_whose_finish_nobody_could_report(play):
    full = load_table(TABLE)
    no_flag = {button: pin for button, pin in full.panel.items() if button != "flag"}
    table = play("snails", panel=no_flag, race={"snails": full.race.snails[:3]}, **kiosk())
    table.open_menu()
    table.press("pass", "pass")
    assert choices(table) == ["2 players", "3 players"]


@pytest.mark.parametrize("panel", [{}, TWO_BUTTONS, {"file": DRAWER, "panel": {"pass": "GPIO17"}}])
def test_no_hold_opens_a_locked_menu(play, panel):
    table = play(**panel, **kiosk(lock_menu=True))
    for buttons in (("undo", "pass"), ("pass",), ("undo",)):
        table.perform(table.world.panel.press(*buttons, hold=7), 0.6)
        assert table.daemon.snapshot().menu is None


def test_with_no_menu_pass_starts_the_next_game_after_the_celebration(play, tmp_path):
    with play(record=tmp_path / "game.vcd", **kiosk(lock_menu=True)) as table:
        table.press(*WIN)
        table.press(*["pass"] * 9, gap=0.8)
        assert table.state.over
        table.press("pass", "pass", gap=0.8)
        assert (table.state.over, len(table.events("game_started"))) == (False, 2)
    assert replayed(tmp_path / "game.vcd") == table.events()


def test_a_new_game_does_not_zero_a_kiosks_shells(play):
    table = play("snails", **kiosk())
    table.roll("red", 0.25)
    table.tap("new_game", game="snails", level="referee", players=[{}, {}])
    assert table.state.angles[0] == pytest.approx(0.25)


@pytest.mark.parametrize("seed", range(3))
def test_no_presses_and_holds_get_past_the_limits(play, tmp_path, seed):
    chance, trace = random.Random(seed), tmp_path / "game.vcd"
    limits = kiosk(games=("snails",), level="referee" if seed else None, abandoned_s=20)
    panel = {} if seed else TWO_BUTTONS | {"sound": {"enabled": True}}
    with play(None, None, None if seed else "lights", record=trace, **panel, **limits) as table:
        for _ in range(120):
            buttons = chance.choice([["pass"]] * 4 + [["undo"], ["two"], ["undo", "pass"]])
            hold = 3.2 if len(buttons) > 1 else chance.choice([0.1, 0.1, 1.4])
            table.perform(table.world.panel.press(*buttons, hold=hold), 0.7)
    started = table.pick("game_started", "game", "level")
    assert len(started) > 1
    assert set(started) == {("snails", "referee" if seed else "lights")}
    assert table.events("powering_off") + table.events("volume_set") == []
    assert replayed(trace) == table.events()


@pytest.mark.parametrize(
    ("players", "now", "resumes"),
    [
        (2, kiosk(games=("snails", "turtle"), level="referee", lock_menu=True), True),
        (2, kiosk(games=("turtle",)), False),
        (2, kiosk(level="lights"), False),
        (("Ada", "Bo"), kiosk(), False),
        (("Ada", "Bo"), kiosk() | {"play": {"players": ("Bo", "Ada")}}, True),
        (2, kiosk() | TWO_BUTTONS | {"web": {"enabled": False}}, False),
    ],
)
def test_a_game_is_resumed_only_if_it_could_be_started_now(play, tmp_path, players, now, resumes):
    with play("snails", players, state=tmp_path) as before:
        before.press("pass")
    after = play(None, None, None, state=tmp_path, **now)
    assert bool(after.events("game_resumed")) == resumes


def test_undo_is_short_in_a_game_from_before_the_table_was_a_kiosk(play, tmp_path):
    with play(state=tmp_path) as before:
        before.press(*["two", "pass"] * 4)
    after = play(state=tmp_path, **kiosk())
    after.press(*["undo"] * 8)
    assert after.state.turn == 4


def test_the_menu_does_not_bring_back_the_family_from_before(play, tmp_path):
    with play(None, None, None, state=tmp_path) as before:
        before.tap("new_game", game="turtle", level="referee", players=[{"name": "Ada"}, {}])
        before.press(*WIN)
    play(None, None, None, state=tmp_path).close()
    after = play(None, None, None, state=tmp_path, **kiosk())
    after.open_menu()
    after.press(*["pass"] * 4)
    assert after.events("game_resumed")
    assert after.pick("game_started", "names") == [["Red", "Blue"]]
