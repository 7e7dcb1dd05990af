import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_host.errors import UserError
from firmware_host.inputs import FaultReport
from firmware_host.setup.doctor import save
from firmware_host.table.loading import parse_table
from tests.plugins.samples import GATE, WITH_GATE
from tests.setup.workbench import Workbench
from tests.support import TABLE

TEXT = TABLE.read_text().replace('pass = "GPIO17"', 'pass = "GPIO17"  # the big green one')
ON_A_NODE = """
panel = { pass = 17 }
nodes.track = {}
[[race.snails]]
colour = "red"
a = "track:GP0"
b = "track:GP1"
[[race.snails]]
colour = "blue"
a = "track:GP2"
b = "track:GP3"
[[race.snails]]
colour = "green"
sda = "track:GP4"
scl = "track:GP5"
"""


@pytest.fixture
def bench():
    return Workbench(TEXT)


def swap(bench, one, other):
    bench.wires[one], bench.wires[other] = bench.wires[other], bench.wires[one]


def mended(bench, *parts):
    """The same wiring passes the test under the corrected file."""
    again = Workbench(bench.corrected)
    for fact in ("wires", "rests_low", "counts", "strip_order"):
        setattr(again, fact, getattr(bench, fact))
    return again.test(*parts) == {} and again.corrected == bench.corrected


def test_a_well_wired_table_passes_and_needs_no_change(bench):
    assert bench.test() == {}
    assert len(bench.findings) == 10 + 26 + 4 + 1
    assert bench.corrected == TEXT


def test_swapped_buttons_are_corrected_and_the_comments_kept(bench):
    swap(bench, "pass button", "undo button")
    assert bench.test() == {
        "pass button": "swapped: it is on GPIO27, not GPIO17",
        "undo button": "swapped: it is on GPIO17, not GPIO27",
    }
    expected = TEXT.replace('pass = "GPIO17"', 'pass = "GPIO27"')
    assert bench.corrected == expected.replace('undo = "GPIO27"', 'undo = "GPIO17"')


@pytest.mark.parametrize("brackets", [("[[", "]]"), ("[", "]")])
def test_a_file_is_corrected_in_its_own_spelling(brackets):
    beams, snails = (name.join(brackets) for name in ("LAKE.Beams", "Race.Snails"))
    bench = Workbench(
        "[Panel]\nPASS = 17\nUndo = 27\n[Pins]\nActive-High = []\n[Lights]\nOrder = 'GRB'\n"
        f"[LAKE]\nRiver = 4\n{beams}\nPin = 5\nfrom_mm = [0, -200]\nto_mm = [0, 200]\n"
        f"{snails}\nColor = 'red'\nA = 20\nB = 21\nReverse = false\n"
    )
    swap(bench, "pass button", "undo button")
    swap(bench, "lake beam 1", "river beam")
    bench.rests_low, bench.counts["red"], bench.strip_order = {"GPIO4"}, -96, "RGB"
    assert len(bench.test()) == 6
    assert 'PASS = "GPIO27"' in bench.corrected
    assert mended(bench)


def test_a_file_in_toml_1_1_is_corrected_too():
    bench = Workbench(
        'panel = { # Two.\n  pass = "\\x317", # Big.\n  undo = 27,\n}\n'
        "pins = {\n  pull_down = [] # None.\n}\nlake = {\n  river = 4,\n}\n"
    )
    swap(bench, "pass button", "undo button")
    bench.rests_low = {"GPIO4"}
    assert len(bench.test()) == 3
    assert 'pass = "GPIO27", # Big.' in bench.corrected
    assert mended(bench)


def test_swapped_beams_on_a_node_keep_their_places_on_the_lake(bench):
    swap(bench, "lake beam 1", "river beam")
    assert set(bench.test()) == {"lake beam 1", "river beam"}
    lake = parse_table(bench.corrected).lake
    assert (lake.river, lake.beams[0].pin) == ("lake:GP0", "lake:GP27")
    assert lake.beams[0].from_mm == parse_table(TEXT).lake.beams[0].from_mm


def test_a_games_own_sensor_is_tested_and_corrected_like_any_other(install):
    install(before=GATE, body=WITH_GATE)
    bench = Workbench(f'{TEXT}\n[Toy]\nworth = 3\ngates.left = "Lake:28" # Ours.\n')
    gate = bench.table.switches["lake:GP28"]
    swap(bench, gate, "pass button")
    assert set(bench.test("buttons", "beams")) == {gate, "pass button"}
    assert bench.corrected.endswith('gates.left = "GPIO17" # Ours.\n')
    assert mended(bench, "buttons", "beams")


def test_an_inverted_beam_becomes_active_high(bench):
    bench.rests_low = {"GPIO4", "lake:GP3"}
    assert bench.test() == dict.fromkeys(["lake beam 4", "finish beam"], "inverted: it rests low")
    assert set(parse_table(bench.corrected).pins.active_high) == bench.rests_low


def test_a_wrong_active_high_is_taken_out():
    bench = Workbench(TEXT + '[pins]\nactive_high = ["GPIO4"]\n')
    assert bench.test() == {"finish beam": "inverted: it rests high"}
    assert parse_table(bench.corrected).pins.active_high == ()


def test_a_list_keeps_its_comments_and_a_pull_stays_with_its_pin():
    text = (
        "panel.pass = 17\n[pins]\nactive_high = [5] # Ours.\npull_down = [5]\n[lake.zones]\n"
        "centre = 5\nedge = [\n  6, # Near.\n  13, # Far.\n]\n"
    )
    bench = Workbench(text)
    swap(bench, "centre sensor 1", "edge sensor 1")
    assert set(bench.test("beams")) == {"centre sensor 1", "edge sensor 1"}
    text = text.replace("[5] #", "[] #").replace("centre = 5", 'centre = "GPIO6"')
    assert bench.corrected == text.replace("6, #", '"GPIO5", #')


def test_dead_inputs_are_told_apart_by_where_they_are_stuck(bench):
    bench.wires |= {"flag button": [], "lake beam 2": [], "lake beam 3": [], "red snail B": []}
    bench.rests_low = {"lake:GP2"}
    assert bench.test() == {
        "flag button": "dead: GPIO13 never reads pressed",
        "lake beam 2": "dead: lake:GP1 never reads blocked",
        "lake beam 3": "dead: lake:GP2 always reads blocked",
        "red snail": "dead: nothing comes from GPIO21",
    }
    assert bench.corrected == TEXT


def test_a_dead_part_that_loses_its_pin_gets_the_free_one(bench):
    bench.wires |= {"pass button": ["GPIO27"], "undo button": []}
    bench.test("buttons")
    panel = parse_table(bench.corrected).panel
    assert (panel["pass"], panel["undo"]) == ("GPIO27", "GPIO17")


def test_bridged_pins_are_cross_talk(bench):
    bench.wires["one button"] = bench.wires["two button"] = ["GPIO22", "GPIO23"]
    assert bench.test() == {
        "one button": "cross-talk: it also changes GPIO23 (two button)",
        "two button": "cross-talk: it also changes GPIO22 (one button)",
    }
    assert bench.corrected == TEXT


def test_two_buttons_on_one_pin_are_not_corrected(bench):
    bench.wires["pass button"] = ["GPIO27"]
    assert "both answer on GPIO27" in bench.test("buttons")["undo button"]
    assert bench.corrected == TEXT


def test_a_receiver_that_a_neighbour_lights_is_cross_talk(bench):
    bench.lit_by_a_neighbour = {"lake beam 7"}
    assert bench.test("beams") == {
        "lake beam 7": "cross-talk: its receiver still sees light when its emitter is covered"
    }


def test_a_sleeve_or_a_spike_is_not_cross_talk(bench):
    def clumsy():
        if "lake beam 5 " in bench.tasks[-1] and "once more" not in bench.tasks[-1]:
            bench.pulse(["lake:GP9"])
        elif "button" in bench.tasks[-1]:
            bench.pulse(["GPIO4"], seconds=0.0005)

    bench.meanwhile = clumsy
    assert bench.test() == {}
    assert sum("once more" in task for task in bench.tasks) == 1


def test_a_flickering_beam_is_reported_once_and_blames_nothing_else(bench):
    bench.meanwhile = lambda: bench.pulse(["lake:GP9"])
    assert bench.test() == {"lake beam 10": "lake:GP9 flickers while nothing moves"}


def test_a_silent_node_is_one_finding(bench):
    bench.nodes = set()
    assert list(bench.test()) == ["lake node"]


def test_a_node_that_is_refused_gives_its_own_reason(bench):
    bench.nodes = set()
    bench.meanwhile = lambda: bench.probe.submit(
        FaultReport(0, "node_unusable", "lake", "Wrong key.")
    )
    assert bench.test() == {"lake": "Wrong key."}


def test_a_skipped_part_is_neither_passed_nor_changed(bench):
    bench.skips = ("flag", "red")
    assert bench.test() == dict.fromkeys(["flag button", "red snail"], "not tested")
    assert bench.corrected == TEXT


@pytest.mark.parametrize("overshoot", [-3, 0, 3])
def test_counts_and_direction_are_measured_despite_an_imperfect_hand(bench, overshoot):
    bench.counts |= {"red": 80, "blue": -96, "green": -400}
    bench.overshoot = overshoot
    assert bench.test("shells") == {
        "red snail": "it gives 80 counts a turn, not 96",
        "blue snail": "it counts backwards",
        "green snail": "it counts backwards; it gives 400 counts a turn, not 96",
    }
    assert mended(bench)


def test_losing_count_of_the_line_ups_changes_nothing(bench):
    def count_better():
        bench.overshoot = 0 if any("Roll" in task for task in bench.tasks) else 96

    bench.meanwhile = count_better
    assert bench.test("shells") == {}
    assert bench.corrected == TEXT


def test_a_slipping_encoder_is_not_corrected(bench):
    def slip():
        bench.counts["red"] -= 8

    bench.meanwhile = slip
    assert bench.test("shells") == {"red snail": "it gave 80 counts a turn, then 72"}
    assert bench.corrected == TEXT


def test_swapped_snails_and_crossed_phases_are_corrected(bench):
    swap(bench, "red snail A", "blue snail A")
    swap(bench, "red snail B", "blue snail B")
    swap(bench, "green snail A", "green snail B")
    assert bench.test("shells") == {
        "red snail": "swapped: it is on GPIO19 and GPIO26",
        "blue snail": "swapped: it is on GPIO20 and GPIO21",
        "green snail": "it counts backwards",
    }
    assert mended(bench)


def test_an_encoder_that_moves_a_third_pin_is_cross_talk(bench):
    bench.wires["red snail A"].append("GPIO16")
    assert "cross-talk" in bench.test("shells")["red snail"]


def test_snails_on_a_node_are_measured_from_its_counts():
    bench = Workbench(ON_A_NODE)
    bench.node_counts_as |= {"red": "blue", "blue": "red"}
    bench.counts |= {"red": -64, "green": 48}
    assert bench.test("shells")["green snail"] == "its magnet turned 2.5 times, not 5"
    red, blue, green = parse_table(bench.corrected).race.snails
    assert (red.a, red.counts_per_turn, red.reverse) == ("track:GP2", 64, True)
    assert (blue.a, green.counts_per_turn) == ("track:GP0", 96)


@pytest.mark.parametrize("order", ["RGB", "BRG", "BGR", "RBG", "GBR", "GRBW", "RGBW"])
def test_the_colour_order_is_worked_out_from_what_the_builder_sees(bench, order):
    bench.strip_order = order
    assert bench.test("lights") == {"lights": f"the order is {order}, not GRB"}
    assert mended(bench, "lights")


def test_a_dark_strip_is_not_corrected(bench):
    bench.ask = lambda *_: "off"
    assert "the strip was off" in bench.test("lights")["lights"]
    assert bench.corrected == TEXT


@pytest.mark.trial
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.data())
def test_any_shuffle_of_the_headers_wires_is_corrected(data):
    bench = Workbench(TEXT)
    parts = [name for name, (pin,) in bench.wires.items() if pin.startswith("GPIO")]
    wires = data.draw(st.permutations([bench.wires[name] for name in parts]))
    bench.wires |= zip(parts, wires, strict=True)
    bench.rests_low = {pin for (pin,) in wires if data.draw(st.booleans())}
    bench.test()
    assert mended(bench)


def test_saving_keeps_the_mode_a_link_and_a_copy(tmp_path):
    real, link = tmp_path / "table.toml", tmp_path / "link.toml"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    assert save(link, "new").read_text() == "old"
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o640,
        True,
    )


def test_a_file_that_cannot_be_saved_is_one_message(tmp_path):
    with pytest.raises(UserError, match="by hand"):
        save(tmp_path / "gone" / "table.toml", "new")
