"""What a flick costs the loop, on the flicks of the model that gives the lake's accuracy."""

import time
from random import Random
from statistics import median, quantiles

from firmware_host.sensing.lake.beam_judge import LakeJudge
from firmware_host.sim.lake_sensors import AsBuilt
from firmware_host.sim.physics import Surface, flick
from firmware_host.table.loading import load_table
from tests.bench.figures import figure
from tests.support import ROOT


async def judge(quick):
    """A flick costs the sum of the judge's steps, and each step is the fastest of five runs."""
    rows = []
    for name in ("cardboard", "table"):
        table = load_table(ROOT / "wiring" / f"{name}.toml")
        # Noise only ever adds time, and each run does exactly the same sums.
        runs = [list(play(table, 100 if quick else 500)) for _ in range(5)]
        flicks = [list(map(min, *same)) for same in zip(*runs, strict=True)]
        costs, beams = [1000 * sum(steps) for steps in flicks], f"{len(table.lake.beams)} beams"
        longest = 1000 * max(step for steps in flicks for step in steps)
        rows += [
            figure(f"Judging a flick, {beams}, median", median(costs), "ms"),
            figure(f"Judging a flick, {beams}, p99", quantiles(costs, n=100)[-1], "ms"),
            figure(f"Longest that the judge holds the loop, {beams}", longest, "ms"),
        ]
    return rows


def play(table, flicks):
    """For each flick, the time of each of the judge's steps."""
    chance, lake = Random(1), LakeJudge(table)
    surface, built = Surface.random(table.lake, chance), AsBuilt(table.lake, 1, chance)
    lake.sync(0, dict.fromkeys(lake.pins, False))
    for number in range(1, flicks + 1):
        slide, start = flick(table.lake, surface, chance, hard=number % 2), 20 * number
        steps = list(timed(lake, start, built.flick(slide)))
        list(timed(lake, start + 10, built.fetch(slide.rest, chance)))
        lake.review(None)
        yield steps or [0]


def timed(lake, start, edges):
    def step(method, *arguments):
        began = time.perf_counter()
        method(*arguments)
        return time.perf_counter() - began

    for t, *edge in [*edges, (9,)]:
        while lake.deadline <= start + t:
            yield step(lake.expire, lake.deadline)
        if edge:
            yield step(lake.edge, start + t, *edge)
