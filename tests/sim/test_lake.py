"""The simulated turtle slides as a real one could, on a lake of any shape."""

import math
from random import Random

import pytest
from msgspec.structs import replace

from firmware_host.sim.lake import Lake
from firmware_host.sim.physics import ashore
from firmware_host.table import lake as section
from firmware_host.table.loading import load_table
from tests.support import TABLE, distance_to_beam

# A bay is cut out of the top right corner.
BAYED = ((-120, -70), (100, -70), (100, 20), (40, 20), (40, 70), (-120, 70))


class Bench:
    """A lake with a beam across it at each x, and a note of when each edge came."""

    def __init__(self, *places, **keys):
        beams = tuple(section.Beam(f"at {x}", (x, -200), (x, 200)) for x in places)
        table = replace(load_table(TABLE), lake=section.Lake(beams=beams, **keys))
        self.lake = Lake(table, self, Random(1))
        self.now, self.blocked, self.edges = 0.0, set(), []

    def set(self, pin, blocked):
        if blocked != (pin in self.blocked):
            self.blocked ^= {pin}
            self.edges.append(self.now)

    def speeds(self, script):
        """The turtle's speed through each beam that it crosses squarely."""
        self.lake.clear()
        self.edges = []
        for pause in script:
            assert pause >= 0
            self.now += pause
        return [30 / (b - a) for a, b in zip(self.edges[::2], self.edges[1::2], strict=True)]


def test_a_straight_slide_slows_evenly():
    bench = Bench(-60, 20)
    speeds = bench.speeds(bench.lake.slide([bench.lake.start, (100, 0)], 2000))
    assert speeds == pytest.approx([math.sqrt(2 * 2000 * run) for run in (160, 80)], rel=0.01)


def test_a_bounce_costs_speed_at_once():
    bench = Bench(60)
    there, back = bench.speeds(bench.lake.slide([bench.lake.start, (80, 0), (-60, 0)], 2000))
    arriving, leaving = there**2 - 2 * 2000 * 20, back**2 + 2 * 2000 * 20
    assert leaving / arriving == pytest.approx(0.6, abs=0.01)


def test_friction_is_much_the_same_from_flick_to_flick():
    bench = Bench(-60)
    bench.lake.friction = 3000
    frictions = [bench.speeds(bench.lake.flick((100, 0)))[0] ** 2 / 320 for _ in range(40)]
    assert 2690 < min(frictions) < 2900 < 3100 < max(frictions) < 3310


@pytest.mark.parametrize("corners", [BAYED, BAYED[::-1]])
def test_the_distance_from_a_shore_with_a_bay(corners):
    lake = section.Lake(outline_mm=corners)
    places = (0j, 70 + 30j, -130 + 0j, 103 - 74j, 37 + 16j)
    assert [ashore(lake, at) for at in places] == pytest.approx(
        [-math.hypot(40, 20), 10, 10, 5, -5]
    )


def test_places_well_inside_the_zones_of_a_round_lake():
    lake = Bench(river="GPIO4").lake
    places = [lake.well_inside(zone) for zone in ("centre", "edge", "miss")]
    assert places == [(0, 0), (75, 0), (-210, 0)]


def test_places_well_inside_the_zones_of_a_shaped_lake():
    keys = {"outline_mm": BAYED, "centre_at_mm": (45, -20)}
    lake, shape = Bench(**keys).lake, section.Lake(**keys)
    assert lake.well_inside("centre") == (45, -20)
    assert math.dist(lake.well_inside("edge"), (45, -20)) > 45 + 30
    assert ashore(shape, complex(*lake.well_inside("edge"))) < 15 - 30
    assert ashore(shape, complex(*lake.well_inside("miss"))) >= 15 + 30


def test_with_no_river_beam_a_miss_crosses_the_lake_so_that_it_is_seen():
    bench = Bench(-60, 60)
    assert len(bench.speeds(bench.lake.flick(bench.lake.well_inside("miss")))) == 2


@pytest.mark.parametrize("rest", [(0, 0), (80, 10), (-70, -60), (60, -95), (135, 0), (-210, 0)])
def test_a_flick_rests_where_it_is_asked_to_and_blocks_just_the_beams_there(play, rest):
    table = play()
    table.flick(rest, fetch=False)
    beams = table.table.lake.beams
    blocked = sum(1 << n for n, beam in enumerate(beams) if distance_to_beam(beam, rest) < 15)
    assert (table.world.lake.turtle, table.daemon.snapshot().sensors.lake.blocked) == (
        rest,
        blocked,
    )
