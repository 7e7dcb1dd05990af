"""What is said of a `[kiosk]` section that cannot work."""

import pytest

from firmware_host.daemon.start import RunOptions
from firmware_host.errors import UserError
from firmware_host.table.loading import TableFile, parse_table
from tests.support import tableref

PANEL = '[panel]\npass = "GPIO17"\nundo = "GPIO27"\n'
ROWS = "top = 5\nmiddle = 6\nbottom = 12\n"
NO_PAGE = "[web]\nenabled = false\n"
KIOSK = "[kiosk]\nenabled = true\n"


@pytest.mark.parametrize("command", [["check"], ["run", "--table"], ["sim", "--table"]])
def test_a_level_that_nobody_can_win_stops_every_command(tmp_path, command):
    (tmp_path / "t.toml").write_text(f'{PANEL}{NO_PAGE}{KIOSK}level = "referee"')
    result = tableref(*command, "t.toml", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    for words in ("t.toml, line 8", "no `top`, `middle` or `bottom`", '"lights" under [kiosk]'):
        assert words in result.stderr


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('games = ["turtle", "snail"]', "no game called 'snail'. Did you mean `snails`?"),
        ('level = "refere"', "Did you mean `referee`?"),
        ('level = "referee"\ngames = ["turtle", "snails"]', "in Vroom Vroom at referee level"),
    ],
)
def test_settings_that_cannot_work_are_refused(keys, said):
    with pytest.raises(UserError, match="line 11") as refused:
        parse_table(PANEL + ROWS + NO_PAGE + KIOSK + keys)
    assert said in str(refused.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f'{KIOSK}level = "referee"', "cannot be won with the panel alone"),
        ("[kiosk]\nlock_menu = true", "the kiosk is not switched on"),
        (f'{KIOSK}level = "lights"\n[play]\nlevel = "referee"', "so lights is used"),
        (f'{KIOSK}games = "Turtle"\n[play]\ngame = "snails"', "so turtle is used"),
    ],
)
def test_doubtful_settings_are_warned_of(text, said):
    (warning,) = TableFile(PANEL + text, "t.toml").warnings
    assert said in warning


def test_an_installed_game_may_be_listed_and_gives_way_if_it_breaks(install):
    text = f'{PANEL}{KIOSK}games = ["toy", "snails"]'
    install()
    assert RunOptions().preset(parse_table(text)).game == "toy"
    install(before="raise ImportError('gone')")
    assert RunOptions().preset(parse_table(text)).game == "snails"


def test_check_says_what_visitors_may_do(tmp_path):
    keys = 'games = ["snails"]\nlevel = "lights"\nlock_menu = true'
    (tmp_path / "t.toml").write_text(PANEL + KIOSK + keys)
    said = tableref("check", tmp_path / "t.toml").stdout
    assert "Preset   snails at lights level" in said
    assert "visitors may play snails at lights level; the menu is locked" in said
