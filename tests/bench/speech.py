"""How soon the speaker begins."""

import asyncio
import os
import time
from contextlib import suppress
from statistics import median, quantiles

from tests.bench.figures import figure
from tests.bench.ours import browsing, scratch, start_tableref
from tests.bench.probe import PRESS, RELEASE_IN_THREAD
from tests.bench.process import PATIENCE_S


async def speech(quick):
    """Pass 200 turns, with the deliberate waits off and the clips already made.

    The time includes starting `aplay`, but not what a real speaker takes to open and to sound.
    """
    with scratch() as folder:
        os.mkfifo(pipe := folder / "speaker")
        sound = {"enabled": True, "device": f"file:FILE={pipe},FORMAT=raw"}
        speaker = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
        try:
            async with start_tableref(waits=False, sound=sound) as ours, browsing(ours):
                await _until_quiet(speaker, 5)  # By now the clips have been made.
                taken = [await _first_sample(ours, speaker) for _ in range(20 if quick else 200)]
        finally:
            os.close(speaker)
    p99 = quantiles(taken, n=100, method="inclusive")[-1]
    return [
        figure(f"Event to first sample, {name}", ms, "ms")
        for name, ms in (("median", median(taken)), ("p99", p99))
    ]


async def _first_sample(process, speaker):
    """Milliseconds from letting `pass` go until ALSA's `file` device has the next player's name."""
    process.order(PRESS)
    await asyncio.sleep(0.02)
    started = time.perf_counter()
    process.order(RELEASE_IN_THREAD)
    await asyncio.wait_for(_read(speaker), PATIENCE_S)
    taken = 1000 * (time.perf_counter() - started)
    await _until_quiet(speaker, 0.2)
    return taken


async def _until_quiet(speaker, seconds):
    with suppress(TimeoutError):
        while True:
            await asyncio.wait_for(_read(speaker), seconds)


async def _read(speaker):
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(speaker, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(speaker)
    os.read(speaker, 1 << 16)
