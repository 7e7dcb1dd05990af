import pytest

from firmware_host.daemon import store

KIOSK = {"enabled": True, "abandoned_s": 60, "keep_events": 100}


@pytest.fixture
def kiosk(play):
    return play(kiosk=KIOSK)


def test_an_abandoned_game_gives_way_to_an_invitation_and_then_the_preset(kiosk):
    kiosk.tap("new_game", game="snails", level="lights", players=[{}] * 4)
    kiosk.advance(55)
    kiosk.press("pass")
    kiosk.advance(55)
    assert kiosk.events("game_abandoned") == []
    kiosk.advance(10)
    assert len(kiosk.events("game_abandoned")) == 1
    assert len(set(kiosk.lit("ring"))) == 4
    kiosk.press("pass")
    assert kiosk.pick("game_started", "game", "players")[-1] == ("turtle", 2)
    assert kiosk.state.player == 1


def test_a_flick_wakes_the_table_and_counts(kiosk):
    kiosk.press("two", "pass")
    kiosk.advance(61)
    kiosk.flick("centre")
    assert kiosk.pick("turtle_landed", "player", "flips")[-1] == (1, 3)


def test_a_table_that_is_no_kiosk_waits_for_ever(play):
    table = play(nodes={}, lake={"beams": (), "river": None})
    table.press("pass")
    table.advance(86_400)
    table.press("two")
    assert table.pick("turtle_landed", "player") == [2]


def test_visitors_cannot_undo_past_the_last_turn(kiosk):
    kiosk.press("one", "pass", "two", "pass", "three")
    kiosk.press(*["undo"] * 5)
    assert (kiosk.state.turn, kiosk.state.landing) == (2, None)
    assert kiosk.pick("move_refused", "reason") == ["nothing_to_undo"] * 2


def test_visitors_cannot_power_off(kiosk):
    kiosk.open_menu()
    captions = set()
    for _ in range(6):
        kiosk.press("undo")
        captions.add(kiosk.daemon.snapshot().scene.caption)
    assert len(captions) == 4
    assert not any("off" in caption for caption in captions)


def test_the_journal_is_bounded_even_in_a_game_that_never_ends(play, tmp_path):
    kiosk = play(level="lights", kiosk=KIOSK, state=tmp_path)
    kiosk.tap("new_game", game="turtle", level="lights", players=[{}, {}])
    kiosk.press(*["pass"] * 120)
    path = kiosk.daemon.journal.path
    assert [record for _, record in store.events(path)] == kiosk.events()[-100:]
    assert len(list(store.games(path))) == 1
    assert len(store.load(path).steps) == 1


@pytest.mark.parametrize(("left_s", "game"), [(30, "snails"), (70, "turtle")])
def test_a_restart_brings_back_no_abandoned_game(play, tmp_path, left_s, game):
    kiosk = play(None, None, None, kiosk=KIOSK, state=tmp_path)
    kiosk.tap("new_game", game="snails", level="referee", players=[{}] * 3)
    kiosk.press("top")
    kiosk.advance(left_s)
    kiosk.close()
    assert play(None, None, None, kiosk=KIOSK, state=tmp_path).daemon.snapshot().setup.game == game
