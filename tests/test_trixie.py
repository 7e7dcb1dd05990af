"""The wheel and its `pi` extra on the Pi's own system: Debian trixie for arm64, under qemu-user."""

import json
import os
import sys

import pytest

from tests.support import ROOT, missing, require, sh, tableref

pytestmark = pytest.mark.trial

ZERO_2_W, PI_5 = ("902120", "bcm2837"), ("d04170", "bcm2712")
DRIVERS = """
import platform, gpiod, gpiozero.pins.lgpio, firmware_host.cli.run
from firmware_host.inputs.pin_backends import load_backend
from firmware_host.pi import find_model
from firmware_host.outputs.leds import load_library
from firmware_host.errors import UserError

print(platform.machine(), *platform.python_version_tuple()[:2])
print(find_model().name, load_library("board").board_id)
print(load_backend("lgpio", find_model()), load_library("neopixel_spi").NeoPixel_SPI.__name__)
try:
    load_library("neopixel")
except UserError as error:
    print(error)
"""


class Trixie:
    """qemu-user looks for each file under `root` first, so a board is a few files there."""

    def __init__(self, folder):
        self._folder, self._root, self.site = folder, folder / "root", folder / "site"
        require("qemu-aarch64-static")
        if os.geteuid() != 0:
            missing("unpacking trixie needs root")
        system = ["--variant=extract", "--architectures=arm64", "--include=python3,libstdc++6"]
        sh("mmdebstrap", *system, "trixie", self._root)
        (self._root / "lib").symlink_to("usr/lib")
        (self._root / "proc/device-tree").mkdir(parents=True)

        sh(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
        install = ["pip", "install", f"--python={sys.executable}", "--system-certs"]
        install += ["--python-version=3.13", "--python-platform=aarch64-manylinux_2_40"]
        wheel = next(folder.glob("*.whl"))
        sh("uv", *install, "--only-binary=:all:", "--target", self.site, f"{wheel}[pi]")

    def be(self, revision, chip):
        (self._root / "proc/cpuinfo").write_text(f"Revision\t: {revision}\n")
        (self._root / "proc/device-tree/compatible").write_text(f"raspberrypi,pi\0brcm,{chip}\0")

    def python(self, *arguments):
        # A Zero 2 W's core. The default one signs its pointers, which is very slow to emulate.
        board = ["-cpu", "cortex-a53", "-L", self._root]
        program = [*board, self._root / "usr/bin/python3", *arguments]
        # Nothing of this machine's environment, and a folder where the checkout cannot be imported.
        options = {"env": {"PYTHONPATH": str(self.site)}, "cwd": self._folder, "timeout": 600}
        return sh("qemu-aarch64-static", *program, **options)


@pytest.fixture(scope="module")
def trixie(tmp_path_factory):
    return Trixie(tmp_path_factory.mktemp("trixie"))


@pytest.mark.parametrize(
    ("board", "names", "pwm_needs"),
    [
        (ZERO_2_W, "Raspberry Pi Zero2W RASPBERRY_PI_ZERO_2_W", "rpi_ws281x"),
        (PI_5, "Raspberry Pi 5B RASPBERRY_PI_5", "Adafruit-Blinka-Raspberry-Pi5-Neopixel"),
    ],
    ids=["Zero 2 W", "Pi 5"],
)
def test_the_default_drivers_load_and_the_pwm_driver_says_what_it_lacks(
    trixie, board, names, pwm_needs
):
    trixie.be(*board)
    *loaded, pwm = trixie.python("-c", DRIVERS).splitlines()
    assert loaded == ["aarch64 3 13", names, "lgpio NeoPixel_SPI"]
    assert pwm_needs in pwm


@pytest.mark.parametrize("game", ["turtle", "snails"])
def test_a_whole_game_goes_as_it_does_on_this_machine(trixie, tmp_path, game):
    play = ["sim", "--autoplay", "--fast", "--json", "--seed", 1, "--game", game]
    there = trixie.python(trixie.site / "bin/tableref", *play, "--state", tmp_path / "there")
    assert "game_over" in [json.loads(line)["event"] for line in there.splitlines()]
    assert there == tableref(*play, "--state", tmp_path / "here").stdout
