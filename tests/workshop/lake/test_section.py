import pytest
from msgspec.structs import replace

from firmware_host.errors import UserError
from firmware_host.table import editing
from firmware_host.table.lake import Beam
from firmware_host.table.loading import load_table, parse_table
from firmware_host.table.pins import node_of
from firmware_host.table.schema import Table
from firmware_host.workshop.lake.planner import choose_pins
from tests.support import ROOT

PASS = '[panel]\npass = "GPIO17" # Ours.\n'
ONE_BEAM = 'pin = "GPIO5", from_mm = [0, -200], to_mm = [0, 200]'
BEAM_SECTION = "[[lake.beams]]\npin = 5\nfrom_mm = [0, -200]\nto_mm = [0, 200]\n"


def with_lake(text, lake):
    return editing.with_lake(text, parse_table(text) if text else Table(panel={}), lake)


def replanned(table, beams):
    river, pins = choose_pins(table, beams)
    beams = tuple(Beam(pin, (n, -201.5), (n, 201.5)) for n, pin in enumerate(pins))
    return replace(table.lake, river=river, beams=beams, centre_diameter_mm=62.5)


@pytest.mark.parametrize("name", ["panel", "cardboard", "starter", "table"])
def test_a_new_layout_changes_only_the_lake_and_keeps_every_comment(name):
    text = (ROOT / "wiring" / f"{name}.toml").read_text()
    before = parse_table(text)
    lake = replanned(before, len(before.lake.beams) or 24)
    changed = with_lake(text, lake)
    after = parse_table(changed)
    assert after == replace(before, lake=lake, nodes=after.nodes)
    assert before.inputs.items() <= after.inputs.items()
    assert before.nodes.items() <= after.nodes.items()
    lost = set(text.splitlines()) - set(changed.splitlines())
    assert all("from_mm" in line or line.startswith("centre_diameter_mm") for line in lost)


@pytest.mark.parametrize(
    "text",
    [
        f"{PASS}[Lake]\nCenter_Diameter_MM = 50\nRIVER = 4\nBeams = [{{ {ONE_BEAM} }}]\n",
        f"{PASS}{BEAM_SECTION}",
        f"lake = {{ beams = [{{ {ONE_BEAM} }}] }}\n{PASS}",
        f"lake = {{ # TOML 1.1\n  river = 4,\n  beams = [{{ {ONE_BEAM}, }}],\n}}\n{PASS}",
        f'nodes = {{\n  red = {{}}, # One.\n}}\nlake = {{\n  river = "\\x34" # Last.\n}}\n{PASS}',
        f"lake.river = 4\nlake.centre_diameter_mm = 50\n{PASS}",
        f"nodes = {{ red = {{}} }}\n{PASS}",
        f"[Nodes.Lake]\n{PASS}",
        f"[lake]\nriver = 4\n{PASS}{BEAM_SECTION}",
    ],
)
def test_a_layout_goes_into_a_file_however_it_is_written(text):
    lake = replanned(parse_table(text), 6)
    changed = with_lake(text, lake)
    assert parse_table(changed).lake == lake
    assert "# Ours." in changed


def test_a_few_beams_go_on_the_pi_with_no_river_beam():
    river, pins = choose_pins(Table(panel={}), 6)
    assert (river, pins) == (None, [f"GPIO{n}" for n in (4, 5, 6, 12, 13, 16)])
    assert "river" not in with_lake("", replanned(Table(panel={}), 8))


def test_a_river_beam_is_kept_however_few_the_beams():
    assert choose_pins(load_table(ROOT / "wiring/starter.toml"), 4)[0] == "GPIO4"


@pytest.mark.parametrize(("beams", "board"), [(11, None), (12, "lake")])
def test_a_new_lake_goes_on_a_pico_only_if_the_pi_has_no_room(beams, board):
    river, pins = choose_pins(Table(panel={}), beams)
    assert {node_of(pin) for pin in (river, *pins)} == {board}


def test_a_lakes_shape_is_written_with_its_beams():
    shape = "[lake]\ncentre_at_mm = [20, 0]\noutline_mm = [[-90, -60], [90, 0], [-90, 60]]\n"
    lake = replanned(parse_table(PASS + shape), 6)
    assert parse_table(PASS + with_lake("", lake)).lake == lake


def test_more_beams_than_a_pico_has_pins_get_a_second_pico():
    table = parse_table(with_lake(PASS, replanned(parse_table(PASS), 30)))
    assert list(table.nodes) == ["lake", "lake2"]
    assert len(table.lake.beams) == 30


def test_no_new_beam_is_put_where_it_would_wake_the_pi():
    table = parse_table(f"panel.pass = 17\nlake.beams = [{{ {ONE_BEAM} }}]")
    river, pins = choose_pins(table, 16)
    assert len({river, *pins} - {"GPIO3"}) == 17


def test_more_beams_than_the_pi_has_pins_are_refused():
    with pytest.raises(UserError, match="the Pi has pins for 16 lake beams, not 17"):
        choose_pins(load_table(ROOT / "wiring/starter.toml"), 17)


def test_a_file_keeps_its_privacy_and_its_link(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "link.toml"
    real.write_text(PASS, encoding="utf-16")
    real.chmod(0o600)
    link.symlink_to(real)
    lake = replanned(load_table(link), 8)
    editing.save_lake(link, lake)
    assert load_table(real).lake == lake
    assert real.stat().st_mode & 0o777 == 0o600


def test_new_beams_take_no_pin_of_an_led_a_zone_sensor_or_the_buzzer():
    table = parse_table(
        f"{PASS}[lake]\nzones.centre = [5]\n[sound]\nbuzzer = 6\n"
        '[lights]\ndriver = "gpio"\nleds.zone = [4, 12, 13]'
    )
    assert choose_pins(table, 4) == (None, ["GPIO16", "GPIO18", "GPIO19", "GPIO20"])
