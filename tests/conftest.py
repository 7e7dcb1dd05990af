from functools import partial

import pytest
from hypothesis import settings
from msgspec.structs import replace

from firmware_host.games.catalogue import BrokenGame
from firmware_host.plugins import built_in
from firmware_host.table import load_table
from tests.support import CARDBOARD, TABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def bugs_in_built_in_games_are_raised(monkeypatch):
    """The table outlives a bug in any game. In one of ours, the test must not."""
    as_fault = BrokenGame.in_method

    def in_method(name, method, error):
        if name in built_in():
            raise error
        return as_fault(name, method, error)

    monkeypatch.setattr(BrokenGame, "in_method", in_method)


@pytest.fixture
def play(sim_table):
    """A simulated test table. Keywords change its file: `play={"auto_pass": True}`."""

    def make(game="turtle", players=2, level="referee", file=TABLE, **options):
        table = load_table(file)
        for name in set(options) & set(table.__struct_fields__):
            section, change = getattr(table, name), options.pop(name)
            changed = change if isinstance(section, dict) else replace(section, **change)
            table = replace(table, **{name: changed})
        return sim_table(game, players, level, table=table, **options)

    return make


@pytest.fixture
def cardboard(play):
    """The same, on the table that has a few beams and no river beam."""
    return partial(play, file=CARDBOARD)
