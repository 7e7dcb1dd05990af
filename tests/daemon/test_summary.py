"""What is said of games that had no result."""

import json

import pytest

from firmware_host.daemon.summary import summaries
from tests.support import tableref

FINISH = ("top", "middle", "bottom", "flag")


@pytest.fixture
def race(play, tmp_path):
    return play("snails", 3, state=tmp_path)


def give_up(table):
    """Start another game, and sum up the one that it replaced."""
    table.tap("new_game", game="turtle", level="referee", players=[{}, {}])
    _, summary, *_ = summaries(table.daemon.journal.path)
    return summary.played, summary.places


@pytest.mark.parametrize(
    ("buttons", "played", "places"),
    [
        ((), False, None),
        (("undo", "flag"), False, None),
        (("two",), True, None),
        (("pass", *FINISH, "pass", *FINISH, "pass"), True, (2, 3)),
        ((*FINISH, "pass", *FINISH, "undo"), True, (1,)),
    ],
)
def test_a_race_that_was_given_up_keeps_its_places(race, buttons, played, places):
    race.press(*buttons)
    assert give_up(race) == (played, places)


def test_a_new_game_that_was_taken_back_is_no_play(race):
    give_up(race)
    race.press("undo")
    assert give_up(race) == (False, None)


def test_history_gives_those_places(race, tmp_path):
    race.press("pass", *FINISH)
    give_up(race)
    race.close()
    race.daemon.journal.path.rename(tmp_path / "journal.sqlite")
    printed = tableref("history", "--state", tmp_path, "--results", "--json").stdout
    results = {each["game"]: each["places"] for each in map(json.loads, printed.splitlines())}
    assert results == {"snails": [2], "turtle": None}
