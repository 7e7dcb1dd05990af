import json
import subprocess
import sys

import pytest

from firmware_host.table.loading import parse_table
from tests.support import ROOT, TABLE, ZONED, tableref

PANEL = '[panel]\npass = "GPIO17"\n'


@pytest.fixture
def check(tmp_path):
    def check(text, *options):
        (tmp_path / "t.toml").write_text(text)
        return tableref("check", "t.toml", *options, cwd=tmp_path)

    return check


@pytest.mark.trial
def test_a_crowded_lake_can_be_used_with_warnings():
    result = tableref("check", TABLE)
    assert (result.returncode, result.stderr) == (0, "")
    for words in ("24 beams", "% right", "too close to build", "can be used"):
        assert words in result.stdout


def test_a_sparse_lake_is_warned_of_what_it_cannot_see(check):
    beam = '{ pin = "GPIO5", from_mm = [40, -200], to_mm = [40, 200] }'
    result = check(f"{PANEL}[lake]\nbeams = [{beam}]\n")
    assert result.returncode == 0
    assert "t.toml, line 4: a turtle caught in the sunken centre" in result.stdout
    assert "of the river's mouth" in result.stdout


@pytest.mark.trial
def test_a_lake_is_checked_without_numpy():
    blocked = "import sys; sys.modules['numpy'] = None"
    program = f"{blocked}; from firmware_host.cli.main import main; main()"
    command = [sys.executable, "-c", program, "check", ROOT / "wiring/cardboard.toml"]
    assert "% right" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.trial
def test_json_has_the_accuracy_and_the_table_as_understood(check):
    report = json.loads(check(TABLE.read_text().replace("GPIO17", "board11"), "--json").stdout)
    assert report["table"]["panel"]["pass"] == "GPIO17"
    assert list(report["lake"]) == ["right", "sure", "sure_but_wrong"]
    assert report["lake"]["right"] > 0.94
    assert any("too close to build" in warning for warning in report["warnings"])


def test_a_lone_button_is_a_table(check):
    assert check(PANEL).stdout.endswith("t.toml can be used, with no warnings.\n")
    assert json.loads(check(PANEL, "--json").stdout)["lake"] is None


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_secrets_are_not_printed(check, options):
    node = "[nodes.red]\nport = 'socket://red:7000'\nkey = 'hunter2hunter2hunter2'\n"
    mqtt = "[mqtt]\nhost = 'hub'\nusername = 'me'\npassword = 'hunter2'\n"
    result = check(PANEL + node + mqtt, *options)
    assert result.returncode == 0
    assert "hunter2" not in result.stdout + result.stderr


def test_nor_is_a_password_inside_an_address(check):
    result = check(PANEL + "[mqtt]\nhost = 'mqtt://me:hunter2@hub'\n", "--json")
    assert "line 3: host is not a name" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


def test_a_colour_that_the_lights_lack_is_a_warning(check):
    printed = check(PANEL + "[[race.snails]]\ncolour = 'Purpel'\n").stdout
    assert "t.toml, line 4: the lights do not know the colour 'purpel'" in printed
    assert "Did you mean `purple`?" in printed


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("\nundo = 17", "GPIO17 is used twice"),
        ("[play]\ngame = 'chess'", "there is no game called 'chess'. Choose from: turtle, snails"),
    ],
)
def test_a_refusal_is_one_line_on_stderr(check, lines, message):
    result = check(PANEL + lines, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith(f"tableref: t.toml, line 4: {message}")


ROWS = "top = 5\nmiddle = 6\nbottom = 12\n"
FINISH = "[race]\nfinish = 4\n[[race.snails]]\ncolour = 'red'\na = 20\nb = 21\n"
BLUE = "[[race.snails]]\ncolour = 'blue'\na = 19\nb = 26\n"


def with_no_page(game, parts="", level="referee"):
    return f"play = {{ game = '{game}', level = '{level}' }}\nweb.enabled = false\n{PANEL}{parts}"


@pytest.mark.parametrize(
    ("game", "parts", "cause"),
    [
        ("turtle", "", "no `top`, `middle` or `bottom` button"),
        ("turtle", "top = 5\nbottom = 12\n", "no `middle` button"),
        ("snails", "flag = 13\n", "no `top`, `middle` or `bottom` button"),
        ("snails", ROWS, "no `flag` button, and there is no finish beam"),
        ("snails", ROWS + FINISH, "cannot see the blue snail"),
    ],
)
def test_a_game_that_could_never_be_finished_is_refused_but_still_loads(check, game, parts, cause):
    result = check(text := with_no_page(game, parts))
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("tableref: t.toml, line 1: at referee level")
    assert cause in result.stderr
    assert 'level = "lights"' in result.stderr
    assert parse_table(text).play.game == game


@pytest.mark.parametrize(
    "text",
    [
        with_no_page("turtle", level="lights"),
        with_no_page("snails", level="lights"),
        with_no_page("snails").replace("false", "true"),
    ],
)
def test_pass_is_enough_at_lights_level_or_with_the_page(check, text):
    assert check(text).stdout.endswith("can be used, with no warnings.\n")


@pytest.mark.parametrize(
    ("game", "parts"),
    [("turtle", ROWS), ("snails", ROWS + "flag = 13\n"), ("snails", ROWS + FINISH + BLUE)],
)
def test_the_least_that_is_accepted_does_finish_a_game(check, sim_table, game, parts):
    result = check(text := with_no_page(game, parts))
    assert result.returncode == 0
    assert "no `undo` button" in result.stdout
    assert "can be reported" in result.stdout
    table = sim_table(game, table=parse_table(text))
    for colour in ("red", "blue") * 4:
        table.press("top", "middle", "bottom")
        if "flag" in parts:
            table.press("flag")
        elif "finish" in parts:
            table.cross_finish(colour)
        table.press("pass")
    assert table.pick("game_over", "places")


def test_a_table_that_shows_nothing_is_warned_of(check):
    result = check(with_no_page("turtle", "[lights]\ndriver = 'none'\n", "lights"))
    assert (result.returncode, "can see nothing" in result.stdout) == (0, True)


def test_a_zone_table_is_told_what_it_cannot_tell_apart(check):
    text = ZONED.read_text().replace('"GPIO17"', '"key space"')
    said = check(text).stdout
    for words in (
        "Buttons  pass (KEY_SPACE on USB), undo",
        "Lake     1 beam for the centre and 2 for the edge; a river beam",
        "rests between the sensors is called a miss",
        "A centre beam also crosses the edge",
        "Lights   9 plain LEDs: zone (3), count (4), players (2)",
        "with no warnings",
    ):
        assert words in said


def test_a_zone_with_no_sensor_and_a_missing_river_are_warned_of(check):
    lake = '[lake]\nzone_sensors = "reflective"\nzones = { centre = [5] }\n'
    report = json.loads(check(PANEL + lake, "--json").stdout)
    no_edge, no_river = report["warnings"]
    assert no_edge.startswith("t.toml, line 5: the edge has no sensor, so it is never called")
    assert "with no river beam" in no_river
    assert "each sees a spot" in report["limits"][0]
    assert not any("beam" in limit for limit in report["limits"])
