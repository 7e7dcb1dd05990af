"""The services that `run` and `sim` both offer. Each is imported only if it is wanted."""

from functools import partial
from typing import TYPE_CHECKING

from firmware_host.cli.printing import say
from firmware_host.daemon.serving import Service
from firmware_host.table import Table

if TYPE_CHECKING:
    from firmware_host.sim.world import World


def page(table: Table, port: int | None, world: "World | None" = None) -> list[Service]:
    if port is None and not table.web.enabled:
        return []
    from firmware_host.web import serve_page

    return [partial(serve_page, port=port, announce=_announce, world=world)]


def mqtt(table: Table, simulated: bool = False) -> list[Service]:
    if not table.mqtt:
        return []
    from firmware_host.daemon.mqtt import publish

    return [partial(publish, simulated=simulated)]


def _announce(address: str) -> None:
    say(f"The table's page is at {address}", err=True)
