"""Nonsense on every pin at once: nothing raises, nothing spins, and it all replays."""

import json
import random

import pytest

from firmware_host.moves import BUTTONS, Pressed
from tests.support import tableref


def mischief(table, chance):
    wiring, cable = table.world.wiring, table.world.wiring.cables["lake"]
    pins = list(wiring.levels)
    favourites = [table.table.lake.river, "GPIO17", "GPIO27", "GPIO4", *chance.sample(pins, 4)]
    for _ in range(1500):
        pin = chance.choice(chance.choice([pins, favourites, favourites]))
        wiring.drive(pin, 1 - wiring.levels[pin])
        yield (
            chance.choice([0, 0.0005, 0.004, 0.03, 0.03, 0.15, 0.4, 1.5])
            if chance.random() < 0.99
            else 61
        )
        if chance.random() < 0.02:
            chance.choice([cable.unplug, cable.replug, cable.replug, cable.reboot])()
        if chance.random() < 0.03:
            table.daemon.tap(Pressed(chance.choice(BUTTONS)))


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.trial) for n in range(2, 24))]
)
def test_random_input_is_survived_and_replayed(play, tmp_path, seed):
    settings = {
        "kiosk": {"enabled": seed % 3 == 0, "abandoned_s": 30},
        "play": {"auto_pass": seed % 4 < 2},
    }
    trace = tmp_path / "mischief.vcd"
    with play(("turtle", "snails")[seed % 2], 3, record=trace, **settings) as table:
        table.perform(mischief(table, random.Random(seed)))
    replayed = tableref("replay", trace, "--json").stdout.splitlines()
    assert len(table.events()) > 50
    assert [json.loads(line) for line in replayed[:-1]] == table.events()
