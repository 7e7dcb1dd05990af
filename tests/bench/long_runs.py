"""The measures of what grows, and must not: recordings, games played, and the journal."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from functools import partial
from typing import NamedTuple

from firmware_host.journal import store
from firmware_host.journal.folder import journal_path
from tests.bench.figures import compare
from tests.bench.live import time_starts
from tests.bench.ours import scratch, start_tableref
from tests.bench.probe import megabytes
from tests.bench.process import ENVIRONMENT
from tests.journal.damage import repeat_games
from tests.support import ROOT


class Cost(NamedTuple):
    size: float
    seconds: float
    peak: float


async def spawn(*arguments, stdout=DEVNULL):
    command = [sys.executable, "-m", "tests.bench.metered", *map(str, arguments), "--json"]
    return await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=stdout, stderr=PIPE, cwd=ROOT, env=ENVIRONMENT
    )


async def finish(process):
    """Its processor time and its peak memory."""
    _, said = await process.communicate()
    assert process.returncode == 0, said.decode()
    return tuple(map(float, said.split()[-2:]))


def autoplay(games, *options):
    return "sim", "--autoplay", "--fast", "--seed", 1, "--games", games, *options


async def replay(quick):
    """Replay 10 and 100 games, five times each. Time is per megabyte, beyond that of one game."""

    async def cost(games):
        with scratch() as folder:
            path = folder / "games.vcd"
            await finish(await spawn(*autoplay(games, "--record", path)))
            # Noise only ever adds time, and a short replay is over in about a second.
            runs = [await finish(await spawn("replay", path)) for _ in range(5)]
            return Cost(path.stat().st_size / 1e6, *min(runs))

    one, short, long = [await cost(games) for games in ((1, 4, 40) if quick else (1, 10, 100))]
    # Beyond one game's cost, or starting up would flatter the long one.
    rates = [(each.seconds - one.seconds) / (each.size - one.size) for each in (long, short)]
    longer = f"{long.size / short.size:.1f} times the length"
    return [
        compare(f"Replay's time, {longer}", *rates, "{:.2f} s/MB", other_is="short"),
        compare(f"Replay's memory, {longer}", long.peak, short.peak, "{:.1f} MB", other_is="short"),
    ]


async def soak(quick):
    """Autoplay with a journal, in one process for each game, and compare `VmRSS` over time."""
    games = 100 if quick else 1000

    async def play(game):
        with scratch() as folder:
            # One game more, so that the process is still there to be measured after the last.
            options = autoplay(games + 1, "--game", game, "--state", folder)
            process = await spawn(*options, stdout=PIPE)
            sizes = []
            while len(sizes) < games and (line := await process.stdout.readline()):
                if b'"event": "game_over"' in line:
                    sizes.append(megabytes(process.pid))
            await finish(process)
        early = games // 10
        measure = f"Memory after {games:,} games of {game}"
        return compare(measure, sizes[-1], sizes[early - 1], "{:.1f} MB", other_is=f"after {early}")

    return await asyncio.gather(play("turtle"), play("snails"))


async def journal(quick):
    """Start with ten autoplayed games copied to make 10,000, and with an empty state folder."""
    with scratch() as full:
        await finish(await spawn(*autoplay(10, "--state", full)))
        path = journal_path(full, sim=True).rename(journal_path(full, sim=False))
        repeat_games(path, 1000)
        assert sum(past.places is not None for past in store.games(path)) == 10_000
        starters = [partial(start_tableref, state=full), start_tableref]
        seconds = await time_starts(starters, quick)
    return [
        compare("Start with 10,000 games in the journal", *seconds, "{:.3f} s", other_is="none")
    ]
