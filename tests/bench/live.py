"""The measures that are taken of a running table."""

import asyncio
import math
import time
from functools import partial
from statistics import median, quantiles

from tests.bench.figures import Row, compare, figure
from tests.bench.ours import browsing, start_tableref
from tests.bench.probe import (
    PRESS,
    RELEASE,
    RELEASE_IN_THREAD,
    REPORT,
    SPIN,
    SPIN_UNHEARD,
    megabytes,
)
from tests.bench.process import cpu_seconds
from tests.bench.theirs import start_mpf

LEDS = 48
WARM_UP = 10


async def press(process, release=RELEASE, hold=0.02, then=0.17):
    """Milliseconds from letting a button go until the LED driver has 48 new colours.

    tableref gives a second figure: until the driver's own thread is about to write them.
    """
    process.order(PRESS)
    await asyncio.sleep(hold)
    process.order(release)
    for _ in range(50):
        await asyncio.sleep(then)
        changed, *laps = await process.ask(REPORT)
        if changed == LEDS:
            # If the benchmark itself was held up, `pass` counted before it was let go.
            early = any(map(math.isnan, laps))
            return await press(process, release, hold, then) if early else laps
    raise AssertionError(f"{changed:.0f} LEDs changed colour")


async def take_turns(ours, mpf, release, count):
    """Slowly enough for the flash guard: a pixel may wink and change three times a second."""
    rounds = [await press(ours, release) + await press(mpf) for _ in range(WARM_UP + count)]
    return zip(*rounds[WARM_UP:], strict=True)


async def latency(quick):
    """Time 300 releases of `pass` in each of two ways, turn about with MPF, with the page open.

    MPF's virtual platform does not debounce, so our deliberate waits are off. It has no threads
    either, so its edge is always made on its loop, and timed until `set_fade` on its last light.
    Ours is timed first from a pin's thread to the strip's, and then within the loop, as MPF's is.
    Both sides are slow enough for their caches to go cold, as they do in play. Memory is `VmRSS`.
    """
    count = 50 if quick else 300
    async with start_tableref(waits=False) as ours, start_mpf() as mpf, browsing(ours) as heard:
        _, written, beside = await take_turns(ours, mpf, RELEASE_IN_THREAD, count)
        handed_over, _, theirs = await take_turns(ours, mpf, RELEASE, count)
        turns_shown = sum(str(text).count("turn_started") for text in heard)
        assert turns_shown > count, "the browser has not been following the game"
        served = megabytes(ours.pid)
    p99 = [quantiles(each, n=100, method="inclusive")[-1] for each in (handed_over, theirs)]
    ms = "{:.2f} ms"
    return [
        compare("Pin's thread to strip's thread, median", median(written), median(beside), ms, 0.7),
        compare("Within the loop, median", median(handed_over), median(theirs), ms),
        compare("Within the loop, p99", *p99, ms),
        figure("Memory with the page served", served, "MB", 60),
    ]


async def memory(quick):
    """`VmRSS` after the same turns on each side, without the page, since MPF serves none."""
    async with start_tableref(waits=False, page=False) as ours, start_mpf() as mpf:
        await take_turns(ours, mpf, RELEASE, 10 if quick else 50)
        sizes = megabytes(ours.pid), megabytes(mpf.pid)
    return [compare("Memory without the page", *sizes, "{:.1f} MB", 1.0)]


async def time_starts(starters, quick):
    """Each one's median. They take turns, and the first round only fills the caches."""
    times = [[] for _ in starters]
    for _ in range(6 if quick else 16):
        for starter, taken in zip(starters, times, strict=True):
            async with starter() as process:
                taken.append(process.ready - process.started)
    return [median(taken[1:]) for taken in times]


async def start(quick):
    """From starting the process until it is ready, which for MPF is `reset_complete`.

    MPF serves no page, so the targets are for a table that serves none.
    """
    starters = {
        ("Start without the page", 1.0): partial(start_tableref, page=False),
        ("The same, cardboard", 1.0): partial(start_tableref, page=False, build="cardboard"),
        ("Start with the page", None): start_tableref,
    }
    *ours, theirs = await time_starts([*starters.values(), start_mpf], quick)
    rows = zip(starters, ours, strict=True)
    return [compare(name, seconds, theirs, "{:.3f} s", most) for (name, most), seconds in rows]


async def percent_of_a_core(processes, work):
    started, before = time.monotonic(), [cpu_seconds(each.pid) for each in processes]
    result = await work
    used = [cpu_seconds(each.pid) - then for each, then in zip(processes, before, strict=True)]
    return [100 * each / (time.monotonic() - started) for each in used], result


async def idle(quick):
    """The processor time of all threads, while a game waits and any node sends its heartbeats."""
    async with (
        start_tableref() as alone,
        start_tableref(build="cardboard") as cardboard,
        start_tableref() as watched,
        start_mpf() as mpf,
        browsing(watched),
    ):
        rest = asyncio.sleep(12 if quick else 60)
        (*ours, theirs), _ = await percent_of_a_core([alone, cardboard, watched, mpf], rest)
    names = "Idle, share of a core", "Idle, cardboard", "Idle with the page open"
    rows = zip(names, ours, (None, 0.5, None), strict=True)
    return [compare(name, used, theirs, "{:.3f}%", most) for name, used, most in rows]


async def encoders(quick):
    """The daemon's own share is what a spin costs, less what one costs that it does not hear.

    A daemon that falls 4,096 edges behind on one pin drops the rest as a flood, so on a busy
    machine some may be lost.
    """
    async with start_tableref("--game", "snails", "--players", "4") as ours, browsing(ours):
        (whole,), (rate, lost) = await percent_of_a_core([ours], ours.ask(SPIN))
        await asyncio.sleep(1)
        (making,), _ = await percent_of_a_core([ours], ours.ask(SPIN_UNHEARD))
    measure, own = f"Four encoders at {rate:,.0f} edges/s each", whole - making
    result, beside = f"{own:.0f}% of a core, {lost:.0f} lost", f"{making:.0f}% (making them)"
    met = own <= 50 and not lost and rate >= 4950
    return [Row(measure, result, beside, target="≤ 50%, 0 lost", met=met)]
