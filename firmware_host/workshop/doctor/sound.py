"""Checks that the speaker can be given something to say, and can play it."""

import tempfile
from pathlib import Path

from firmware_host.devices.alsa import Playback
from firmware_host.events import Phrase
from firmware_host.language import PHRASES
from firmware_host.sound.clips import Clips, give_up
from firmware_host.sound.samples import RATE, at_volume
from firmware_host.table.schema import Table


def say_hello(table: Table) -> str:
    """Raises UserError."""
    hello = PHRASES("page.hello")
    with tempfile.TemporaryDirectory() as folder:
        clips = Clips(table.sound, table.spoken, Path(folder), give_up)
        clips.prepare([hello])
        sound = at_volume(b"".join(clips.of(Phrase(hello))), max(1, table.sound.volume))
    Playback(table.sound.device, RATE).play([sound])
    return f"a greeting was played on {table.sound.device}"
