"""Prints the table of figures in docs/zones.md: `python -m tests.sim.zone_figures`.

The flicks and the building errors are those of docs/lake.md. They reach the daemon by its pins.
"""

from random import Random

from msgspec.structs import replace

from firmware_host.moves import Landed
from firmware_host.sim.lake_sensors import AsBuilt
from firmware_host.sim.physics import Surface, flick, true_zone
from firmware_host.table.lake import Zones
from firmware_host.table.loading import load_table
from firmware_host.table.schema import Lights
from firmware_host.testing.table import SimTable
from firmware_host.workshop.lake.trial import FLICKS_PER_TABLE, Outcome, Score
from tests.support import ROOT

TABLES = 40
PINS = [f"GPIO{number}" for number in (5, 6, 13, 7, 8, 9, 10, 11, 12, 16, 19, 20)]


def table_with(kind, centre, edge):
    table = load_table(ROOT / "wiring" / "drawer.toml")
    zones = Zones(tuple(PINS[:centre]), tuple(PINS[centre : centre + edge]))
    lake = replace(table.lake, beams=(), zones=zones, zone_sensors=kind)
    return replace(table, lake=lake, lights=Lights(driver="none"))


def happen(table, edges, until):
    """Play out edges that are timed from about now, and wait until this time."""
    now = min([0, *(edge.t for edge in edges)])
    for t, pin, active in edges:
        table.clock.advance(t - now)
        table.world.wiring.set(pin, active)
        now = t
    table.advance(until - now)


def outcomes_on(table, seed, flicks=FLICKS_PER_TABLE, nudge_mm=0):
    """Each flick of one table's games, with the call that stood when its player passed."""
    lake, play, building = table.table.lake, Random(f"play {seed}"), Random(f"building {seed}")
    surface, built = Surface.random(lake, play), AsBuilt(lake, 1.0, building)
    built.nudge_lake(nudge_mm)
    for number in range(flicks):
        slide = flick(lake, surface, play, hard := number % 2 == 1)
        happen(table, built.flick(slide), slide.path[-1].t + play.uniform(1, 3))
        happen(table, built.fetch(slide.rest, building), 2)
        call = (landing := table.state.landing) and Landed(landing.zone, landing.sure)
        yield Outcome(hard, slide.rest, true_zone(lake, slide.rest), call)
        table.press("pass")


def outcomes(file, seed):
    with SimTable("turtle", 2, "lights", table=file) as table:
        yield from outcomes_on(table, seed)


def layouts():
    yield "3 beams", table_with("beam", 1, 2)
    for centre, edge in ((1, 2), (4, 4), (6, 6)):
        name = f"{centre + edge} reflective: {centre} in the centre and {edge} on the edge"
        yield name, table_with("reflective", centre, edge)


def main():
    print("| Sensors | Right | Gentle and hard | Sure | Sure but wrong |")
    print("|---|--:|--:|--:|--:|")
    for name, file in layouts():
        every = [each for seed in range(TABLES) for each in outcomes(file, seed)]
        score, gentle, hard = map(Score.of, (every, every[::2], every[1::2]))
        print(
            f"| {name} | {score.right:.0%} "
            f"| {gentle.right:.0%} and {hard.right:.0%} | {score.sure:.0%} "
            f"| {score.sure_but_wrong:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
