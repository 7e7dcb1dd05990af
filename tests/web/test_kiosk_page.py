"""What a kiosk's API refuses, and that its page does not offer it."""

import json

import pytest
from playwright.sync_api import expect

from firmware_host.games.table_actions import TABLE_ACTIONS
from firmware_host.plugins import built_in
from firmware_host.table.schema import Kiosk, Play
from tests.web.served import hear, wait_until

FIXED = {"kiosk": Kiosk(enabled=True, games=("snails",), level="lights", lock_menu=True)}
NEW = {"action": "new_game", "game": "snails", "level": "lights", "players": [{}, {}]}
EVERY_ACTION = {
    "new_game": NEW | {"players": [{"name": "Rude"}, {}]},
    "zero_shell": {},
    "forget_lake": {},
    "set_volume": {"volume": 4},
    "set_menu": {"open": True},
    "set_robot": {"moving": True},
    "set_turn": {"player": 2},
    "set_finished": {"player": 1},
    "set_ball": {"player": 1, "row": 1, "space": 4},
    "set_ring": {"player": 1, "held": True},
    "set_trinket": {"player": 1, "trinket": "gem", "held": True},
    "flip": {"animal": "rude"},
}


@pytest.mark.parametrize("game", built_in().values())
def test_every_action_but_play_is_refused_and_changes_nothing(serve, game):
    table = serve({"kiosk": Kiosk(enabled=True)}, game=game.name, players=None, virtual=1)
    names = {kind.__struct_config__.tag for kind in (*TABLE_ACTIONS, *game.actions)} - {"dice"}
    with table.socket() as socket:
        for name in names:
            socket.send(json.dumps({"action": name} | EVERY_ACTION[name]))
            assert hear(socket, "error").startswith("A kiosk"), name
        socket.send(json.dumps({"action": "press", "button": "one"}))
        wait_until(lambda: len(table.events) > 2)
    assert table.events[2]["event"] in ("turtle_landed", "dice_counted")


def test_a_games_own_move_gets_the_games_own_answer(serve):
    table = serve({"kiosk": Kiosk(enabled=True)}, virtual=1)
    animal = table.json("/api/state")["game"]["setup"]["players"][0]["board"][0][0]
    with table.socket() as socket:
        socket.send(json.dumps({"action": "press", "button": "three"}))
        for _ in range(2):
            socket.send(json.dumps({"action": "flip", "animal": animal}))
            wait_until(lambda: table.heard("tile_flipped"))
        wait_until(lambda: table.heard("move_refused"))
    assert table.heard("move_refused")[0]["about"] == [animal]


def test_a_new_game_must_be_one_on_offer_with_the_owners_names(serve):
    table = serve(FIXED | {"play": Play(players=("Ada", "Bo"))}, players=None)
    with table.socket() as socket:
        for change, said in [
            ({"game": "Turtle"}, "This kiosk plays only snails."),
            ({"level": "referee"}, "This kiosk plays only at lights level."),
            ({"players": [{"name": "Ada"}, {"name": "Rude"}]}, "A kiosk takes no names."),
        ]:
            socket.send(json.dumps(NEW | change))
            assert hear(socket, "error") == said
        socket.send(json.dumps(NEW | {"players": [{"name": "Bo"}, {}, {"name": "Green"}]}))
        wait_until(lambda: len(table.heard("game_started")) == 2)
    assert table.heard("game_started")[1]["names"] == ["Bo", "Blue", "Green"]


def test_the_builders_view_is_not_left_open_for_the_next_visitor(serve, visit):
    page = visit(serve({"kiosk": Kiosk(enabled=True, abandoned_s=2)}).url)
    page.evaluate("location.hash = 'builder'")
    expect(page.locator(".shells li")).to_have_count(4)
    expect(page.locator("#caption")).to_be_visible()


def test_the_page_offers_nothing_that_is_refused(serve, visit):
    table = serve(FIXED)
    page = visit(f"{table.url}#new")
    expect(page.locator(".setup legend")).to_have_text(["Players"])
    page.get_by_role("button", name="3 players").click()
    expect(page.locator(".who > b")).to_have_text(["Ada", "Bo", "Green"])
    expect(page.locator("input")).to_have_count(0)
    page.locator(".start").click()
    wait_until(lambda: len(table.heard("game_started")) == 2)
    assert table.heard("game_started")[1]["names"] == ["Ada", "Bo", "Green"]
    expect(page.locator("#caption")).to_be_visible()
    page.goto(f"{table.url}#builder")
    expect(page.locator(".shells li")).to_have_count(4)
    expect(page.locator("#sheet button")).to_have_count(0)
