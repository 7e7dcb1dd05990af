"""`tableref` on mock pins, with a strip that adds each frame to the file named by `FRAMES`.

GPIO22 is taken by something else, and GPIO23 by another program.
"""

import os
import time
from contextlib import closing, contextmanager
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


if __name__ == "__main__":
    pin_backends.open_inputs, leds.open_strip = open_inputs, open_strip
    main()
