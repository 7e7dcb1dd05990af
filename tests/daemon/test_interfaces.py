"""A new input source or output is a few lines, and changes nothing else."""

import asyncio
from contextlib import asynccontextmanager

from firmware_host.daemon.output import Output
from firmware_host.daemon.serving import serve
from firmware_host.daemon.start import RunOptions, open_daemon
from firmware_host.inputs import Tap
from firmware_host.lights.palette import DARK
from firmware_host.moves import Pressed
from firmware_host.table.loading import parse_table
from tests.support import eventually

TABLE = parse_table("""
[panel]
pass = "GPIO17"
[lights]
segments = [{ name = "zone", pixels = 3 }]
""")


@asynccontextmanager
async def keyboard(inbox):
    await asyncio.to_thread(inbox.submit, Tap(inbox.now(), Pressed("three")))
    yield


class Lamps(Output):
    def __init__(self):
        self.lit = []

    def on_frame(self, frame):
        self.lit.append([pixel != DARK for pixel in frame])


def test_a_keyboard_and_plain_lamps():
    lamps = Lamps()

    async def play():
        with open_daemon(TABLE, RunOptions(), asyncio.get_running_loop(), {}, ()) as daemon:
            daemon.attach(lamps)
            await serve(daemon, [keyboard], asyncio.to_thread(eventually, lambda: lamps.lit))

    asyncio.run(play())
    assert lamps.lit == [[False, False, True], [False, False, False]]
