"""Finding a port."""

import asyncio
import socket
from urllib.request import urlopen

import pytest
from msgspec.structs import replace

from firmware_host.daemon.start import RunOptions
from firmware_host.moves import Pressed
from firmware_host.sim.world import open_world
from firmware_host.table.loading import load_table
from firmware_host.table.services import Web
from firmware_host.web import listening, serve_page
from tests.support import TABLE, listen, tableref
from tests.web.served import PATIENCE_S


@pytest.fixture
def busy():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder


def test_a_real_table_plays_on_without_its_port_and_takes_it_when_free(busy, monkeypatch):
    monkeypatch.setattr(listening, "_RETRY_S", 0.01)
    port = busy.getsockname()[1]

    async def run():
        table = replace(load_table(TABLE), web=Web(port=port))
        announced, woken = [], asyncio.Event()

        async def until(condition):
            while not condition():
                woken.clear()
                await asyncio.wait_for(woken.wait(), PATIENCE_S)

        with open_world(table, RunOptions(), asyncio.get_running_loop()) as world:
            daemon = world.daemon
            listen(daemon, on_wake=woken.set)
            async with serve_page(daemon, port=None, announce=announced.append):
                await until(lambda: daemon.snapshot().has_fault("page", "server"))
                assert "address already in use" in daemon.snapshot().faults[0].message
                daemon.tap(Pressed("pass"))
                await until(lambda: daemon.snapshot().state.player == 2)
                busy.close()
                await until(lambda: not daemon.snapshot().faults)
        return announced

    assert asyncio.run(run()) == [f"http://127.0.0.1:{port}/"]


def test_the_simulator_refuses_a_busy_port_that_was_asked_for(busy, tmp_path):
    result = tableref("sim", "--port", busy.getsockname()[1], "--state", tmp_path)
    assert result.returncode == 2
    assert "the page cannot listen here (address already in use)" in result.stderr


def test_the_simulator_steps_aside_from_a_busy_default_port(busy, sim, tmp_path):
    path = tmp_path / "table.toml"
    path.write_text(f"{TABLE.read_text()}\n[web]\nport = {busy.getsockname()[1]}\n")
    running = sim("--table", path, port=None)
    with urlopen(running.url, timeout=PATIENCE_S) as response:
        assert b"<title>tableref" in response.read()
    assert running.stop() == 0
