import pytest

from tests.support import checkpoint


def turns(table):
    return table.pick("turn_started", "player")


def hold(table, button, down):
    table.world.wiring.set(table.table.panel[button], down)


def test_a_bouncing_or_held_button_is_one_press(play):
    table = play(players=4)
    table.press("pass", hold=5)
    table.press("pass", hold=0.02)
    assert turns(table) == [1, 2, 3]


def test_a_spike_is_no_press_and_no_release(play):
    table = play()
    table.pulse(table.table.panel["top"], 0.0009)
    for down, seconds in ((True, 0.3), (False, 0.0009), (True, 0.3), (False, 1)):
        hold(table, "middle", down)
        table.advance(seconds)
    assert table.pick("ball_advanced", "row") == [2]


def test_a_doubled_pass_is_one_press_on_the_panel_and_the_page(play):
    table = play(players=4)
    table.press("pass", "pass", gap=0.2)
    table.tap("press", button="pass")
    table.tap("press", button="pass")
    assert turns(table) == [1, 2, 3]


def test_other_buttons_may_be_pressed_quickly_twice(play):
    table = play()
    table.press("top", "top", hold=0.05, gap=0)
    assert table.pick("ball_advanced", "space") == [1, 2]


def test_a_press_just_after_pass_does_not_overtake_it(play):
    table = play()
    hold(table, "pass", True)
    table.advance(0.02)
    table.press("two")
    assert table.pick("turtle_landed", "player") == [2]


def test_a_button_held_from_the_start_is_no_press(play):
    table = play(jammed={"GPIO17": True})
    table.world.wiring.mend("GPIO17")
    table.advance(1)
    assert turns(table) == [1]


def test_an_active_high_button(play):
    table = play(pins={"active_high": ("GPIO17",), "pull_down": ("GPIO17",)})
    assert table.world.wiring.levels["GPIO17"] == 0
    table.press("pass")
    assert turns(table) == [1, 2]


def test_both_chord_buttons_together_open_the_menu_and_do_nothing_else(play):
    table = play()
    table.press("two")
    events = table.events()
    table.open_menu()
    assert table.daemon.snapshot().menu_open
    assert table.events() == events


@pytest.mark.parametrize("order", [("pass", "undo"), ("undo", "pass")])
def test_a_press_that_had_counted_is_cancelled_by_the_chord(play, order):
    table = play()
    table.press("two", "top")
    before = table.state
    for button, seconds in zip(order, (1, 3.1), strict=True):
        hold(table, button, True)
        table.advance(seconds)
    assert table.daemon.snapshot().menu_open
    assert table.state == before
    assert len(checkpoint(table).steps) == 2


def test_a_chord_let_go_early_is_two_presses(play):
    table = play()
    table.perform(table.world.panel.press("pass", "undo", hold=2), 1)
    assert not table.daemon.snapshot().menu_open
    assert [event["event"] for event in table.events()[-2:]] == ["turn_started", "move_undone"]
