"""What `tableref setup` does to the owner's config.txt, and says about it."""

import re

import pytest

from firmware_host.setup.boot_config import BOARDS, read_settings
from tests.cli import test_setup

card, unsurveyed = test_setup.card, test_setup.unsurveyed

BEFORE = "dtparam=audio=on\n[cm4]\notg_mode=1\n"
BLOCK = """\
# These lines are tableref's, and `tableref setup` rewrites them.
[all]
[pi02]
core_freq=250
[pi3]
core_freq=250
[pi4]
core_freq=500
core_freq_min=500
[all]
dtparam=spi=on
# tableref's lines end here.
""".splitlines()


def sections_of(line, text):
    """The headings that are in force at a line, where a later model's replaces an earlier one's."""
    headings = re.findall(r"^\[.*\]", text[: text.index(line)], re.MULTILINE)
    since_all = "".join(headings).rpartition("[all]")[2]
    return re.findall(r"\[(?:pi|cm).*?\]", since_all)[-1:], "[HDMI:0]" in since_all


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("change", ["--lights none", "--pin pass=14"])
@pytest.mark.parametrize("heading", ["", "[pi4]\n", "[HDMI:0]\n"])
def test_the_owners_lines_stay_in_their_sections(card, newline, change, heading):
    card.setup("--yes --lights ring12")
    own = [f"own_{number}=1 # Mine.\n" for number in range(len(BLOCK))]
    added = [heading + line if number % 4 == 3 else line for number, line in enumerate(own)]
    old = BEFORE + "".join(f"{ours}\n{theirs}" for ours, theirs in zip(BLOCK, added, strict=True))
    card.config.write_bytes(old.replace("\n", newline).encode())
    card.setup(f"--yes {change}")
    new = card.config.read_text()
    assert new != old
    assert card.config.read_bytes() == new.replace("\n", newline).encode()
    assert re.findall(r"own_.*\n", new) == own
    assert [sections_of(line, new) for line in own] == [sections_of(line, old) for line in own]
    card.setup("--yes")
    assert card.config.read_text() == new


@pytest.mark.parametrize("end", [BLOCK[-1], ""], ids=["marked", "unmarked"])
def test_only_the_lines_that_setup_wrote_are_taken_out(card, end):
    card.config.write_text(BEFORE)
    card.setup("--yes --lights ring12 --pin undo=26")
    assert card.config.read_text() == BEFORE + "\n".join(BLOCK) + "\n"
    own = "dtparam=i2c_arm=on\n\n# For my display.\ndtparam=spi=on\n"
    card.config.write_text(BEFORE + "\n".join([*BLOCK[:-1], own + end]))
    card.setup("--yes --lights none")
    assert card.config.read_text() == f"{BEFORE}[all]\n{own}"


def test_a_line_after_the_block_that_undoes_it_is_outdone(card):
    card.config.write_text(BEFORE)
    card.setup("--yes --lights ring12")
    card.config.write_text(card.config.read_text() + "core_freq=400\n")
    card.setup("--yes")
    assert "[all]\ncore_freq=400\n" in card.config.read_text()
    assert read_settings(card.root, BOARDS["pi3"])["core_freq"] == "250"


@pytest.mark.parametrize("own", ["core_freq_fixed=1\n", "force_turbo=1\n"])
def test_a_clock_that_is_fixed_is_left_alone(card, own):
    card.config.write_text(own)
    card.setup("--yes --lights ring12")
    assert "core_freq=" not in card.config.read_text()
    assert read_settings(card.root, BOARDS["pi4"])["dtparam.spi"] == "on"
    card.config.write_text(own + "dtparam=spi=on\n")
    card.setup("--yes")
    assert card.config.read_text() == own + "dtparam=spi=on\n"


@pytest.mark.parametrize(
    ("config", "options", "taken"),
    [
        ("dtoverlay=w1-gpio", "", [4]),
        ("dtoverlay=w1-gpio,gpiopin=17 # Ours.", "", [17]),
        ("dtoverlay=w1-gpio:gpiopin=18", "", []),
        ("dtoverlay=w1-gpio\r\ndtparam=gpiopin=5\r\n", "", [5]),
        ("dtoverlay=w1-gpio\ndtoverlay=\ndtparam=audio=on", "", [4]),
        ("dtoverlay=w1-gpio-pullup", "", [4, 5]),
        ("#dtoverlay=w1-gpio\ndtoverlay=vc4-kms-v3d\ndtoverlay=dwc2,dr_mode=host", "", []),
        ("[none]\ndtoverlay=w1-gpio\n[all]\n[cm4]\ndtoverlay=gpio-fan", "", []),
        ("[pi5]\ndtoverlay=gpio-fan", "", [12]),
        ("include more.txt", "", [3]),
        ("dtoverlay=hifiberry-dac", "", [19, 20, 21]),
        ("dtoverlay=audremap,pins_18_19", "", [19]),
        ("dtoverlay=uart3,ctsrts", "", [4, 5, 6]),
        ("dtoverlay=unheard-of,reset_pin=22,speed=4", "", [22]),
        ("dtparam=act_led_gpio=27", "", [27]),
        ("dtparam=audio=on,i2c", "", [3]),
        ("dtparam=i2c_arm=on\ndtparam=i2c=off", "", []),
        ("dtoverlay=i2c-rtc,ds3231", "", [3]),
        ("dtoverlay=i2c-rtc,ds3231", "--encoder as5600 --pin undo=18", []),
        ("dtparam=spi=on", "--pin pass=7", [7]),
        ("dtoverlay=spi0-1cs,no_miso", "--lights ring12 --pin pass=7 --pin undo=9", []),
        ("dtoverlay=gpio-ir,gpio_pin=10", "--lights ring12", [10]),
        ("enable_uart=1", "--pin pass=14", []),
        ("gpio=4-6,16=op,dl\ngpio=5=ip\ngpio=17=pu", "", [4, 6]),
        ("gpio=12=a0", "", [12]),
    ],
)
def test_a_line_that_takes_one_of_the_tables_pins_is_named(card, config, options, taken):
    card.config.write_bytes(config.encode())
    card.config.with_name("more.txt").write_text("dtoverlay=gpio-shutdown")
    card.setup(f"--yes {options}")
    warnings = " ".join(re.findall(r"warning: .*\.txt, line \d+: `.*` takes (.*)", card.said))
    assert list(map(int, re.findall(r"GPIO(\d+)", warnings))) == taken
    assert card.config.read_bytes().startswith(config.encode())
