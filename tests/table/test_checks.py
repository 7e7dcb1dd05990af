"""Tables that read well but could not work. `# <` marks the line that should be named."""

import pytest

from firmware_host.errors import UserError
from firmware_host.lights.limits import safe_brightness
from firmware_host.table.loading import TableFile, parse_table
from tests.support import ROOT, TABLE

PANEL = '[panel]\npass = "GPIO17"\n'
RED = "[[race.snails]]{}\ncolour = 'red'\n".format
BEAM = "[lake]\nriver = 4\n[[lake.beams]] # <\npin = 5\nfrom_mm = {}\nto_mm = {}".format
STRIP = "[lights]\n{}\nsegments = [{{name = 'ring', pixels = {}}}] # <".format
BOARD = "[['a', 'b', 'c', 'd'], ['e', 'f', 'g', 'h'],\n['i', 'j', 'k', '{}']],".format
HERE = " # <"


def marked(text):
    return f"t.toml, line {text[: text.index(HERE)].count(chr(10)) + 1}"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("undo = 'BOARD11' # <", "GPIO17 is used twice: by the `pass` button and by the `undo`"),
        (RED("") + "a = 4\nb = 4 # <", "used twice"),
        ("undo = 'n:GP26'\n[nodes.n]\nbattery = 'n:GP26' # <", "used twice"),
        ("[lake]\noutline_mm = [[-9, -9], [9, 9]] # <", "does not go round"),
        ("[lake]\noutline_mm = [[10, 10], [90, 10], [90, 60]] # <", "does not go round"),
        ("[lake]\ncentre_at_mm = [120, 0] # <", "is outside the lake"),
        (
            "[lake]\noutline_mm = [[-90, -9], [90, -9], [0, 20]]\ncentre_at_mm = [0, 40] # <",
            "is outside the lake",
        ),
        ("undo = 0 # <", "reserved"),
        ("[race]\nfinish = 1 # <", "reserved"),
        ("undo = 28 # <", "does not exist"),
        ("undo = 'n:GP23' # <\n[nodes.n]", "reserved"),
        ("undo = 'n:GP25' # <\n[nodes.n]", "reserved"),
        ("undo = 'n:GP30' # <\n[nodes.n]", "does not exist"),
        ("undo = 14 # <\n[nodes.n]\nport = '/dev/serial0'", "reserved for the UART"),
        ("undo = 8 # <", "clashes with SPI"),
        ("undo = 10 # <", "clashes with SPI"),
        ("undo = 11 # <", "clashes with SPI"),
        ("[lights]\npin = 18 # <", "SPI cannot send"),
        ("undo = 18\n[lights]\ndriver = 'pwm'\npin = 18 # <", "and by the LEDs"),
        ("[lights]\ndriver = 'pwm'\npin = 'n:GP2' # <", "cannot drive the LEDs"),
        (STRIP("", 151), "too many for SPI, which can send 150"),
        (STRIP("order = 'GRBW'", 114), "too many for SPI, which can send 113"),
        ("[lights]\nbudget_ma = 60 # <\nsegments = {name = 'ring', pixels = 60}", "dark pixels"),
        (
            "[lights]\nsegments = [{name = 'pass', pixels = 1},\n{name = 'pass', pixels = 1}] # <",
            "two segments",
        ),
        ("undo = 'laek:GP2' # <\n[nodes.lake]", "does not declare. Did you mean `lake`?"),
        ("[nodes.n]\nbattery = 'n:GP2' # <", "cannot measure the battery"),
        ("[nodes.n]\nport = 'http://n:80' # <", "not a device or a socket"),
        ("[nodes.n]\nport = 'socket://n' # <", "not a device or a socket"),
        ("[nodes.n]\nport = 'socket://n:70000' # <", "not a device or a socket"),
        (RED(HERE) + "a = 4", "half an encoder"),
        (RED(HERE) + "a = 4\nsda = 5", "two encoders"),
        (RED(HERE) + "a = 4\nb = 'n:GP4'\n[nodes.n]", "different devices"),
        (RED("") + "sda = 4 # <\nscl = 5", "not on the Pi's I2C"),
        (RED("") + "[[race.snails]]\ncolor = 'RED' # <", "two snails are red"),
        ("[[race.snails]]\ncolour = 'rainbow' # <", "plain colour"),
        ("[race]\ndice_faces = ['rainbow',\n'gren'] # <", "Did you mean `green`?"),
        ("[race]\ndice_faces = ['red', 'blue', 'green'] # <", "yellow snail"),
        ("[lake] # <\nlake_diameter_mm = 60", "not smaller than the lake"),
        (BEAM([5, 5], [5, 5]), "no length"),
        (BEAM([136, -90], [136, 90]), "could block lake beam 1 (GPIO5): it passes 136 mm"),
        (BEAM([200, 0], [400, 0]), "it passes 200 mm"),
        (f"[turtle]\nboards = [{BOARD('A')} # <\n]", "board 1 has 'a' twice"),
        (f"[turtle]\nboards = [{BOARD('l')}\n{BOARD('z')} # <\n]", "'z' but board 1 has not"),
        ("[timings]\nflick_s = 0.6 # <", "from a hand"),
        ("[timings]\nmiss_s = 0.1 # <", "before the flick had ended"),
        ("[timings]\npress_s = 5 # <", "menu would open"),
        ("[pins]\nactive_high = [17,\n4] # <", "GPIO4, which is no button or beam"),
        ("[pins]\npull_down = [4] # <", "GPIO4, which is no input"),
        ("undo = 2\n[pins]\npull_down = [2] # <", "fixed pull-up"),
    ],
)
def test_refused(lines, cause):
    with pytest.raises(UserError) as refusal:
        parse_table(PANEL + lines, "t.toml")
    assert refusal.value.place == marked(PANEL + lines)
    assert cause in str(refusal.value)


def test_a_table_needs_pass():
    with pytest.raises(UserError, match="line 2: there is no `pass` button"):
        parse_table("\n[panel]\nundo = 4")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("undo = 7 # <", "dtoverlay=spi0-1cs,no_miso"),
        ("undo = 9 # <", "dtoverlay=spi0-1cs,no_miso"),
        ("undo = 15 # <", "UART"),
        ("undo = 4 # <\n[pins]\nactive_high = [4]", "pulled to its pressed level"),
        ("[lights]\ndriver = 'pwm'\npin = 4 # <", "only a Pi 5"),
        ("[[lights.segments]] # <\nname = 'players'\npixels = 3", "too few pixels"),
        ("undo = 'n:GP2'\n[nodes.n]\nport = 'socket://n:7420' # <", "has no key"),
        ("[race]\nfinish = 3 # <", "GPIO3 (the finish beam) can start the Pi again"),
        ("[lake]\nriver = 'BOARD5' # <", "GPIO3 (the river beam) can start the Pi again"),
        (BEAM([0, -90], [0, 90]).replace(HERE + "\npin = 5", "\npin = 3" + HERE), "Power off"),
        (RED("") + "a = 2\nb = 3 # <", "GPIO3 (the red snail's `b`) can start the Pi again"),
        (
            "undo = 'n:GP2'\n[nodes.n]\n[pins]\nactive_high = 'n:GP2'\npull_down = 'n:GP2' # <",
            "Pico 2, n:GP2 can stick high",
        ),
        ("[nodes.spare] # <", "nothing is wired"),
    ],
)
def test_warned(lines, cause):
    [warning] = TableFile(PANEL + lines, "t.toml").warnings
    assert warning.startswith(marked(PANEL + lines) + ": ")
    assert cause in warning


@pytest.mark.parametrize(
    "lines",
    [
        "",
        STRIP("", 150),
        STRIP("order = 'GRBW'", 113),
        STRIP("driver = 'pwm'\npin = 18", 300),
        "undo = 10\nflag = 9\n[lights]\ndriver = 'none'",
        "undo = 3",
        "[race]\nfinish = 'n:GP3'\n[nodes.n]",
        "undo = 'n:GP17'\nflag = 'n:GP28'\n[nodes.n]",
        "[pins]\nactive_high = [17]\npull_down = [17]",
        "[lights]\nsegments = [{name = 'gap', pixels = 1}, {name = 'gap', pixels = 2}]",
        "[[race.snails]]\ncolour = 'pink'\n[race]\ndice_faces = ['Pink', 'Rainbow']",
        RED("") + "sda = 'n:GP4'\nscl = 'n:GP5'\n[nodes.n]",
        BEAM([134, -90], [134, 90]),
        f"[turtle]\nboards = [{BOARD('l')}{BOARD('L')}]",
    ],
)
def test_accepted(lines):
    assert TableFile(PANEL + lines, "t.toml").warnings == []


def test_a_normally_closed_button_would_wake_the_pi_too():
    warnings = TableFile(PANEL + "undo = 3\n[pins]\nactive_high = [3]", "t.toml").warnings
    assert "GPIO3 (the `undo` button) can start the Pi again" in warnings[0]


def test_the_smallest_budget_that_is_accepted_leaves_current_for_light():
    lights = parse_table(PANEL + STRIP("budget_ma = 61", 60)).lights
    assert safe_brightness(lights.pixels, lights.brightness, lights.budget_ma) > 0


@pytest.mark.parametrize("path", [TABLE, *ROOT.glob("wiring/*.toml")], ids=lambda path: path.name)
def test_our_own_tables_load(path):
    assert "pass" in parse_table(path.read_text()).panel
