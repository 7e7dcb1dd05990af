"""Real simulators on loopback, and Debian's Chromium to visit them with."""

import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from firmware_host.daemon.start import RunOptions
from firmware_host.table.loading import load_table
from firmware_host.web import listening
from tests.support import TABLE, TABLEREF, require
from tests.web.served import PATIENCE_S, Served
from tests.web.virtual_table import Table

expect.set_options(timeout=PATIENCE_S * 1000)


@dataclass
class Sim:
    process: subprocess.Popen
    url: str
    state: Path
    output: Path

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)


@pytest.fixture
def sim(tmp_path):
    """Starts `tableref sim` with these arguments, and waits for its address."""
    processes = []

    def start(*arguments, port=0):
        state, output = tmp_path / "state", tmp_path / f"sim-{len(processes)}.txt"
        command = [TABLEREF, "sim", "--state", state, *arguments]
        command += [] if port is None else ["--port", port]
        with output.open("w") as out:
            process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
        processes.append((process, output))
        deadline = time.monotonic() + PATIENCE_S
        while not (found := re.search(r"http://\S+:(\d+)/", output.read_text())):
            assert process.poll() is None, output.read_text()
            assert time.monotonic() < deadline, "the simulator announced no address"
            time.sleep(0.05)
        return Sim(process, f"http://127.0.0.1:{found[1]}/", state, output)

    yield start
    for process, _ in processes:
        process.kill()
        process.wait()
    for _, output in processes:
        assert "Traceback" not in output.read_text(), output.read_text()


@pytest.fixture
def table():
    """Opens a virtual table on the virtual clock, with no browser."""
    opened = []

    def open_table(*arguments, **options):
        opened.append(Table(*arguments, **options))
        return opened[-1]

    yield open_table
    for each in opened:
        each.close()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a table, as `Served` does. `sections` replace those of the tests' table file."""
    started = []
    monkeypatch.setattr(listening, "_HEAD_START_S", 0)

    def start(sections=None, port=0, virtual=0, **session):
        session = {"journal": tmp_path / "journal.sqlite", "players": ("Ada", "Bo")} | session
        table = replace(load_table(TABLE), **sections or {})
        started.append(Served(table, RunOptions(laid_out=bool(virtual), **session), port, virtual))
        return started[-1]

    yield start
    for served in started:
        served.stop()


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, this thread can run no asyncio loop."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page in a fresh profile and waits for its link. An uncaught error fails the test."""
    contexts, errors = [], []

    def open_page(url, size=(1366, 768), link="live", script=None, **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_S * 1000)
        if script:
            context.add_init_script(script)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.goto(url)
        if link:
            expect(page.locator("body")).to_have_attribute("data-link", link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
