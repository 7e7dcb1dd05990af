"""The table's language, in its phrases, its terminal and its API."""

import json

import pytest

from firmware_host.cli.narrator import Narrator, Printer
from firmware_host.errors import UserError
from firmware_host.language import PHRASES, worded
from firmware_host.table.loading import parse_table
from tests.support import TABLE, listen, tableref

PANEL = '[panel]\npass = "GPIO17"\n'
AUTOPLAY = ("sim", "--autoplay", "--fast", "--seed", 3)


def test_default_names_colours_and_plurals_are_translated(play):
    table = play("snails")
    table.press("one", "two")
    table.roll("blue", 1)
    assert table.said("pl")[1:] == [
        "Czerwony, twoja kolej.",
        "Zrób jeden obrót.",
        "Zrób dwa obroty.",
        "Teraz gra Czerwony, więc jedzie czerwony ślimak.",
    ]
    assert table.pick("game_started", "names") == [["Red", "Blue"]]
    assert table.pick("move_refused", "message") == ["It is Red's turn, with the red snail."]


def test_a_right_to_left_name_is_isolated_but_not_in_an_event(play):
    table = play("snails", ("نور", "Bo"))
    table.press("two")
    table.roll("blue", 1)
    narrator = Narrator()
    lines = [narrator.say(each) for each in table.events()]
    assert lines[2] == "  \u2068نور\u2069's dice say 2"
    assert table.pick("move_refused", "message") == ["It is نور's turn, with the red snail."]
    table.advance(5)
    caption = table.daemon.snapshot().scene.caption
    assert worded(caption, "en") == "\u2068نور\u2069: 0 of 2: go"


def test_a_refusal_in_the_journal_is_translated_from_its_fields(play):
    table = play("snails")
    table.press("top", "top", "flag")
    table.roll("blue", 1)
    table.tap("new_game", game="snails", level="referee", players=[{}])
    narrator = Narrator("de")
    lines = [narrator.say(each) for each in table.events()]
    for line, spoken in zip(lines[-4:], table.said("de")[-4:], strict=True):
        assert line == f"  Nein: {spoken}"


@pytest.mark.trial
@pytest.mark.parametrize("game", ["turtle", "snails"])
def test_a_whole_commentary_has_no_english_left(tmp_path, game):
    played = tableref(*AUTOPLAY, "--game", game, "--language", "ja", "--state", tmp_path)
    assert len(played.stdout.splitlines()) > 30
    assert [letter for letter in played.stdout if letter.isascii() and letter.isalpha()] == []
    history = tableref("history", "--state", tmp_path, "--language", "ja").stdout
    assert [line[21:] for line in history.splitlines()] == [
        line[10:] for line in played.stdout.splitlines()
    ]


@pytest.mark.trial
def test_the_option_overrides_the_file_and_events_stay_the_same(tmp_path):
    (french := tmp_path / "fr.toml").write_text(f'language = "FR-ca"\n{TABLE.read_text()}')
    assert "Nouvelle partie" in tableref(*AUTOPLAY, "--table", french).stdout
    assert "New game of turtle" in tableref(*AUTOPLAY, "--table", french, "--language", "en").stdout
    events = [tableref(*AUTOPLAY, "--table", file, "--json").stdout for file in (french, TABLE)]
    assert events[0] == events[1]
    assert json.loads(events[0].splitlines()[0])["names"] == ["Red", "Blue"]


def test_an_unknown_language_is_refused_with_those_that_there_are():
    with pytest.raises(UserError, match=r"line 1: .*klingon.* Choose from: en, de, es, fr"):
        parse_table(f'language = "klingon"\n{PANEL}')
    done = tableref("sim", "--language", "xx")
    assert (done.returncode, "Choose from: en, de" in done.stderr) == (2, True)


TRANSLATED = """
phrasebook = BOOK

def phrase_for(self, state, event):
    return Phrase(BOOK("say.goal", name=self.setup.player(state.player).called))
"""
BOOK = "from firmware_host.games import Phrase, Phrasebook\nBOOK = Phrasebook(__file__)"
GOAL = 'msgctxt "say.goal"\nmsgid "Goal, {name}!"\nmsgstr "%s"\n'


def test_a_plug_in_brings_its_own_translations(install, sim_table):
    install(
        body=TRANSLATED,
        before=BOOK,
        files={"po/en.pot": GOAL % "", "po/fr.po": GOAL % "But, {name}"},
    )
    table = sim_table("toy")
    assert [table.said(each)[0] for each in ("fr", "de")] == ["But, Rouge", "Goal, Rot!"]


def test_a_plug_ins_broken_translation_is_its_own_fault(install, sim_table):
    install(body=TRANSLATED, before=BOOK, files={"po/en.pot": GOAL % "", "po/fr.po": "But !"})
    assert sim_table().pick("fault", "kind", "subject") == [("game_unusable", "toy")]


def test_a_refusal_is_translated_by_its_phrase_or_once_stored_by_its_reason(install, sim_table):
    install(body="def two(self, state): return Refusal('game_over', 'Not now.')")
    table, live = sim_table("toy", table=TABLE), []
    printer = Printer(as_json=False, language="de")
    listen(table.daemon, on_saved=lambda news: live.extend(map(printer.line, news)))
    table.press("undo", "two")
    assert worded(PHRASES("refused.nothing_to_undo"), "de") in live[0]
    assert "Not now." in live[1]
    stored = table.events("move_refused")[0] | {"message": "As an earlier release worded it."}
    assert worded(PHRASES("refused.nothing_to_undo"), "de") in Narrator("de").say(stored)
    assert "As an earlier release worded it." in Narrator().say(stored)
