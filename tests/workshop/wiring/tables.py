"""The tables whose drawings are checked: those that ship, and those that `setup` makes of them."""

from itertools import product

from firmware_host.setup.builds import (
    BUILDS,
    ENCODERS,
    LIGHTS,
    SENSORS,
    with_encoder,
    with_lights,
    with_sensors,
)
from firmware_host.table.loading import load_table
from tests.support import ROOT

SHIPPED = {path.stem: load_table(path) for path in sorted(ROOT.glob("wiring/*.toml"))}


def variants():
    """Each choice of lights, sensors and encoder on each build, by name."""
    yield from SHIPPED.items()
    for build, lights in product(BUILDS, (None, *LIGHTS)):
        lit = with_lights(SHIPPED[build], lights) if lights else SHIPPED[build]
        for sensors in (None, *SENSORS):
            watched = with_sensors(lit, sensors) if sensors else lit
            for encoder in ENCODERS:
                yield f"{build} {lights} {sensors} {encoder}", with_encoder(watched, encoder)


VARIANTS = dict(variants())
