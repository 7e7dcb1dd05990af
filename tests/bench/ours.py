"""`tableref run` with its journal, its page and, for the full table, a node on a serial port."""

import asyncio
import os
import shutil
import sys
import tempfile
import time
import tty
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import tomlkit

from firmware_host.sim.node import VirtualNode
from firmware_host.table.loading import load_table
from tests.bench.process import BUILD, PATIENCE_S, launch
from tests.support import ROOT, free_port

NO_WAITS = {"press_s": 1e-6, "release_s": 1e-6}


@contextmanager
def scratch():
    BUILD.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        yield Path(folder)


@asynccontextmanager
async def start_tableref(*options, build="table", waits=True, page=True, state=None, sound=None):
    """It counts as ready when it is watching its own pins, and any node is watching the lake."""
    with scratch() as folder, lake_node() as (node, serial_port, watching):
        table = tomlkit.parse((ROOT / "wiring" / f"{build}.toml").read_text())
        if "nodes" in table:
            table["nodes"]["lake"]["port"] = serial_port
        if not waits:  # This is the race against MPF, which has 48 LEDs to change.
            table["lights"]["segments"] = [{"name": "ring", "pixels": 48}]
            table["timings"] = {"double_pass_s": 0.1} | NO_WAITS
        table["sound"] = sound or {}
        if not page:
            table["web"] = {"enabled": False}
        (folder / "table.toml").write_text(tomlkit.dumps(table))
        port = free_port()
        command = [sys.executable, "-m", "tests.bench.mock_pi", "run", "--level", "referee"]
        command += ["--table", folder / "table.toml", "--state", state or folder / "state"]
        command += [*(["--port", str(port)] if page else []), *options]
        async with launch(command, BENCH_NO_WAITS="" if waits else "1") as process:
            if "nodes" in table:
                process.ready = max(process.ready, await asyncio.wait_for(watching, PATIENCE_S))
            process.page = f"http://127.0.0.1:{port}/"
            process.table, process.node = load_table(folder / "table.toml"), node
            yield process


@contextmanager
def lake_node():
    """Gives the node, its port, and a future for the moment at which it is told what to watch."""
    loop = asyncio.get_running_loop()
    watching = loop.create_future()
    board, host = os.openpty()
    tty.setraw(host)
    plugged_in = True
    node = VirtualNode("lake", loop, lambda line: plugged_in and os.write(board, line))

    def receive():
        data = os.read(board, 4096)
        node.receive(data)
        if b"watch" in data and not watching.done():
            watching.set_result(time.perf_counter())

    loop.add_reader(board, receive)
    try:
        yield node, os.ttyname(host), watching
    finally:
        plugged_in = False
        loop.remove_reader(board)
        os.close(board)
        os.close(host)


@asynccontextmanager
async def browsing(process):
    """Headless Chromium on the page. Gives the list of live messages that it has received."""
    from playwright.async_api import async_playwright

    chromium = shutil.which("chromium") or sys.exit("The benchmark needs chromium on the PATH.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page()
        heard = []
        page.on("websocket", lambda live: live.on("framereceived", lambda text: heard.append(text)))
        await page.goto(process.page)
        async with asyncio.timeout(PATIENCE_S):
            while not heard:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
        await asyncio.sleep(2)
        yield heard
        await browser.close()
