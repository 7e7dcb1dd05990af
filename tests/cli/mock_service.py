"""`tableref` on mock pins, with a strip that adds each frame to the file named by `FRAMES`.

GPIO22 is taken by something else, and GPIO23 by another program. While a file called `gate` lies
beside the frames, importing aiohttp stops, and copies into it the frames so far.
"""

import os
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from firmware_host.cli.main import main
from firmware_host.inputs import pin_backends
from firmware_host.inputs.pins import MockPins
from firmware_host.outputs import leds


class Chip:
    def holder(self, line):
        return {22: "w1", 23: pin_backends.LGPIO_CONSUMER}.get(line, "")


@contextmanager
def open_inputs(table):
    wanted = pin_backends.header_pins(table)
    pin_backends.require_free(Chip(), wanted)
    with closing(MockPins(wanted, table.pins.pull_down, time.monotonic)) as pins:
        yield pins.inputs


@contextmanager
def open_strip(lights):
    with Path(os.environ["FRAMES"]).open("a") as frames:
        yield lambda frame: print(sum(map(any, frame)), file=frames, flush=True)


def hold_aiohttp(event, details):
    if event != "import" or details[0] != "aiohttp":
        return
    frames = Path(os.environ["FRAMES"])
    if (gate := frames.with_name("gate")).exists():
        gate.write_text(f"0\n{frames.read_text()}")
        while gate.exists():
            time.sleep(0.01)


if __name__ == "__main__":
    pin_backends.open_inputs, leds.open_strip = open_inputs, open_strip
    leds.drive_strip = partial(leds.drive_strip, open_strip=open_strip)
    sys.addaudithook(hold_aiohttp)
    main()
