"""A new input source or output is a few lines, and changes nothing else."""

import asyncio
from contextlib import asynccontextmanager

from firmware_host.daemon.interfaces import Output
from firmware_host.daemon.opening import open_daemon
from firmware_host.daemon.options import RunOptions
from firmware_host.daemon.serving import serve
from firmware_host.inputs import Tap
from firmware_host.lights.palette import DARK
from firmware_host.moves import Pressed
from firmware_host.table import parse_table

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


class Speaker(Output):
    def __init__(self):
        self.words = asyncio.Queue()

    def on_events(self, news):
        for each in news:
            if each.phrase:
                self.words.put_nowait(each.phrase.words)


def test_a_keyboard_plain_lamps_and_a_speaker():
    lamps, said = Lamps(), []

    async def play():
        speaker = Speaker()

        async def hear():
            said.extend([await asyncio.wait_for(speaker.words.get(), 30) for _ in range(3)])

        with open_daemon(TABLE, RunOptions(), asyncio.get_running_loop(), {}, ()) as daemon:
            daemon.attach(lamps)
            daemon.attach(speaker)
            await serve(daemon, [keyboard], hear())

    asyncio.run(play())
    assert said == ["Let's play!", "Red, your turn.", "Splash! The centre! Flip three tiles."]
    assert lamps.lit == [[False, False, True], [False, False, False]]
