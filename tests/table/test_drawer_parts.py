"""The keys for USB buttons, zone sensors, plain LEDs and an AS5600 on the Pi."""

import pytest

from firmware_host.errors import UserError
from firmware_host.table.loading import parse_table

PASS = "panel.pass = 17\n"
BEAM = "{ pin = 6, from_mm = [0, 120], to_mm = [0, -120] }"


@pytest.mark.parametrize(
    ("written", "key"),
    [("key_space", "KEY_SPACE"), ("Key Enter", "KEY_ENTER"), ("BTN_JOYSTICK", "BTN_TRIGGER")],
)
def test_a_key_gets_its_usual_name(written, key):
    assert parse_table(f'panel.pass = "{written}"').keys == [key]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('panel.undo = "KEY_SPCAE"', "the nearest is KEY_SPACE"),
        ('panel.one = "BTN_JOYSTICK"\npanel.two = "BTN_TRIGGER"', "used twice"),
        ('lake.river = "KEY_R"', "can only be a button"),
        ('panel.undo = "KEY_U"\npins.active_high = ["KEY_U"]', "no electrical level"),
        (f"lake.zones.centre = [5]\nlake.beams = [{BEAM}]", "both `beams` and `zones`"),
        ("lake.zones.edge = [17]", "used twice"),
        ('lights.driver = "gpio"', "no LEDs to drive"),
        ("lights.leds.zone = [5, 6, 13]", 'Set driver = "gpio"'),
        ('lights = { driver = "gpio", leds.zone = [5, 6, 17] }', "used twice"),
        ('lights = { driver = "gpio", leds.zoen = [5] }', "Did you mean `zone`"),
        ('race.snails = [{ colour = "red", sda = 3, scl = 2 }]', "not on the Pi's I2C pins"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(text, said):
    with pytest.raises(UserError, match=said):
        parse_table(PASS + text)
