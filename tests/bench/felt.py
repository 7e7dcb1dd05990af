"""What a player waits for, on the tables as they are shipped."""

import asyncio
import math
import time
from random import Random
from statistics import median

from firmware_host.sim.lake_sensors import AsBuilt
from firmware_host.sim.physics import Surface, flick
from firmware_host.table.pins import number_of, on_header
from tests.bench.figures import Row, figure
from tests.bench.ours import browsing, start_tableref
from tests.bench.probe import ANSWER, CALL, edge_order

BUILDS = {"cardboard": "cardboard", "table": "full table"}


async def buttons(quick):
    """Press every button five times, a second apart, with the page open.

    Each edge is made on a thread of its own, as lgpio's are, and the clock stops when the strip's
    thread is about to write a frame. The contacts are clean, and the first edge is the one timed.
    """
    rows = []
    for build, name in BUILDS.items():
        async with start_tableref(build=build) as ours, browsing(ours):
            pressed = list(ours.table.panel) * (1 if quick else 5)
            waits = [await press(ours, button) for button in pressed]
        passes = [up for button, (_, up) in zip(pressed, waits, strict=True) if button == "pass"]
        slowest = max(down for down, _ in waits)
        rows += [
            figure(f"First contact to a light, slowest press, {name}", slowest, "ms"),
            Row(f"Release of `pass` to the next turn, {name}", f"{median(passes):.0f} ms"),
        ]
    return rows


async def press(process, button):
    """Milliseconds to the strip's next frame, from the contact and from the release."""
    waits = []
    for active, pause in ((True, 0.08), (False, 0.9)):
        switch(process, process.table.panel[button], active)
        await asyncio.sleep(pause)
        (wait,) = await process.ask(ANSWER)
        waits.append(math.inf if math.isnan(wait) else wait)
    return waits


async def calls(quick):
    """Play 30 of the lake model's flicks, gentle and hard by turns, to a table that knows nothing.

    The full table's go through its node. The clock stops at the event, which follows the lights.
    A flick that gets no call is left out, and the row says how many are left.
    """
    rows = []
    for build, name in BUILDS.items():
        async with start_tableref(build=build) as ours, browsing(ours):
            lake, chance = ours.table.lake, Random(1)
            surface, built = Surface.random(lake, chance), AsBuilt(lake, 1, chance)
            waits = []
            for number in range(6 if quick else 30):
                slide = flick(lake, surface, chance, hard=number % 2)
                stopped = await play(ours, built.flick(slide)) + slide.path[-1].t
                await asyncio.sleep(stopped + 1 - time.monotonic())
                (called,) = await ours.ask(CALL)
                waits += [] if math.isnan(called) else [1000 * (called - stopped)]
                await play(ours, built.fetch(slide.rest, chance))
                await press(ours, "pass")
        measure = f"Turtle's stop to its call, median of {len(waits)}, {name}"
        rows.append(figure(measure, median(waits), "ms"))
    return rows


async def play(process, edges):
    """Make the model's edges in real time. Gives the moment that they count from."""
    start = time.monotonic() + 0.5
    for t, pin, blocked in edges:
        await asyncio.sleep(start + t - 0.002 - time.monotonic())
        while time.monotonic() < start + t:  # The loop's timers are only good to a millisecond.
            pass
        switch(process, pin, blocked)
    return start


def switch(process, pin, active):
    level = process.table.idle_level(pin) ^ active
    if on_header(pin):
        process.order(edge_order(number_of(pin), level))
    else:
        process.node.set_level(number_of(pin), level)
