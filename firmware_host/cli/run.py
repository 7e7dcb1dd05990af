"""`tableref run`"""

import asyncio
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from firmware_host.cli import services
from firmware_host.cli.options import Players, daemon_options
from firmware_host.cli.printing import Printer
from firmware_host.cli.streams import never_blocking
from firmware_host.cli.unattended import Work, run_unattended
from firmware_host.daemon.daemon import KERNEL_LAG_S
from firmware_host.daemon.hardware import drive_strip, read_pins
from firmware_host.daemon.nodes import connect_nodes
from firmware_host.daemon.notify import under_systemd
from firmware_host.daemon.places import journal_path
from firmware_host.daemon.serving import Service, serve
from firmware_host.daemon.session import Session, open_daemon
from firmware_host.devices.backends import open_inputs
from firmware_host.devices.gpio import GpioInputs
from firmware_host.table.loading import default_table_path, load_table
from firmware_host.table.schema import Level, Table
from firmware_host.workshop.install.plan import installed_table


@click.command("run")
@daemon_options
def command(
    table_path: Path | None,
    game: str | None,
    players: Players | None,
    level: Level | None,
    new: bool,
    forget_lake: bool,
    state: Path | None,
    port: int | None,
    record: Path | None,
    as_json: bool,
) -> None:
    """Referee a real table, on this Pi's pins.

    Without --table, it reads /etc/tableref/table.toml if `tableref install` has made one.
    It never falls back to mock pins: those are `tableref sim`.
    """
    table_path = table_path or installed_table()
    journal = journal_path(state, sim=False)
    session = Session(game, players, level, new, journal, record, forget_lake=forget_lake)

    def play(table: Table, work: Work | None = None) -> None:
        asyncio.run(_run(table, session, port, Printer(as_json), work))

    with never_blocking():
        if under_systemd():
            run_unattended(table_path or default_table_path(), journal.parent, port, play)
        else:
            play(load_table(table_path))


async def _run(
    table: Table, session: Session, port: int | None, printer: Printer, work: Work | None
) -> None:
    loop = asyncio.get_running_loop()
    with (
        open_inputs(table) as inputs,
        open_daemon(table, session, loop, inputs.levels(), table.nodes, KERNEL_LAG_S) as daemon,
    ):
        daemon.on_saved.append(printer)
        await serve(daemon, _services(table, inputs, port), work(daemon) if work else None)


def _services(table: Table, inputs: GpioInputs, port: int | None) -> Iterator[Service]:
    """One at a time, so that the game is on before the page is even imported."""
    yield from services.mqtt(table)  # First, to hear the first events.
    yield drive_strip
    yield partial(read_pins, inputs=inputs)
    yield connect_nodes
    yield from services.page(table, port)
