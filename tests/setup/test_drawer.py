"""The guided test of the parts that a starter kit has."""

from firmware_host.table.loading import parse_table
from tests.setup.workbench import Workbench
from tests.support import DRAWER, ZONED

TEXT = DRAWER.read_text()


def test_the_drawer_table_passes_as_drawn():
    bench = Workbench(TEXT)
    assert bench.test() == {}
    assert len(bench.findings) == 2 + 4 + 1 + 9
    assert bench.corrected == TEXT


def test_swapped_zone_sensors_and_leds_are_corrected():
    bench = Workbench(
        ZONED.read_text().replace('zone_sensors = "beam"', 'zone_sensors = "reflective"')
    )
    bench.wires |= {"centre sensor 1": ["GPIO13"], "edge sensor 2": ["GPIO5"]}
    bench.leds |= {"GPIO16": 9, "GPIO26": 1}
    assert len(bench.test()) == 4
    table = parse_table(bench.corrected)
    assert (table.lake.zones.centre, table.lake.zones.edge) == (("GPIO13",), ("GPIO6", "GPIO5"))
    assert (table.lights.leds["zone"][0], table.lights.leds["players"][1]) == ("GPIO26", "GPIO16")
    assert "Put the turtle on edge sensor 1, then take it off." in bench.tasks


def test_correcting_leds_keeps_the_other_settings_of_the_lights():
    bench = Workbench(TEXT.replace('driver = "gpio"', 'driver = "gpio"\nbrightness = 0.2'))
    bench.leds |= {"GPIO16": 2, "GPIO20": 1}
    assert set(bench.test("lights")) == {"zone LED 1", "zone LED 2"}
    assert bench.corrected == bench.text.replace('"GPIO16", "GPIO20"', '"GPIO20", "GPIO16"')


def test_a_dead_led_and_a_grounded_pin_are_named():
    bench = Workbench(TEXT)
    del bench.leds["GPIO20"]
    bench.grounded = {"GPIO21"}
    assert set(bench.test("lights")) == {"zone LED 2", "zone LED 3", "GPIO21"}
    assert bench.corrected == TEXT


def test_keys_are_swapped_and_an_as5600_is_turned_round_like_any_other_part():
    snail = 'race.snails = [{ colour = "red", sda = 2, scl = 3 }]'
    bench = Workbench(f'panel = {{ pass = "KEY_SPACE", undo = 17 }}\n{snail}')
    bench.wires |= {"pass button": ["GPIO17"], "undo button": ["KEY_SPACE"]}
    bench.counts["red"] = -96
    bench.test("buttons", "shells")
    table = parse_table(bench.corrected)
    assert table.panel == {"pass": "GPIO17", "undo": "KEY_SPACE"}
    assert table.i2c_snail.reverse
