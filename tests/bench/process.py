"""A program under measurement, and what Linux knows about it."""

import asyncio
import os
import socket
import subprocess
import time
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory, TemporaryFile

from tests.support import ROOT

PATIENCE_S = 30
BUILD = ROOT / "build" / "bench"
"""On the project's disk: /tmp may be in memory, where the journal would cost nothing."""

# Both sides start from compiled bytecode, as an installed package does.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def cpu_seconds(pid):
    """Of all its threads, living or not, to the nanosecond: the id is clock_getcpuclockid(3)'s."""
    return time.clock_gettime(~pid << 3 | 2)


class Process:
    def __init__(self, popen, reports, started):
        self.pid = popen.pid
        self.started = started
        self.ready = None
        self._popen, self._reports = popen, reports

    def order(self, letter):
        os.write(self._popen.stdin.fileno(), letter.encode("latin-1"))

    async def ask(self, letter):
        self.order(letter)
        line = await asyncio.wait_for(
            asyncio.get_running_loop().sock_recv(self._reports, 100), PATIENCE_S
        )
        return [float(figure) for figure in line.split()]


@asynccontextmanager
async def launch(command, cwd=ROOT, **environment):
    """Gives the process once it has said that it is ready, as it would to systemd."""
    reports, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    with reports, theirs, systemd, TemporaryDirectory() as folder, TemporaryFile("w+") as log:
        environment |= {"NOTIFY_SOCKET": f"{folder}/notify", "BENCH_REPORTS": str(theirs.fileno())}
        systemd.bind(environment["NOTIFY_SOCKET"])
        systemd.setblocking(False)
        reports.setblocking(False)
        started = time.perf_counter()
        popen = _start(command, cwd, ENVIRONMENT | environment, log, theirs)
        process = Process(popen, reports, started)
        try:
            await asyncio.wait_for(asyncio.get_running_loop().sock_recv(systemd, 100), PATIENCE_S)
            process.ready = time.perf_counter()
            yield process
        except Exception as error:
            log.seek(0)
            error.add_note(f"{command} said:\n{log.read()[-2000:]}")
            raise
        finally:
            with popen:
                popen.kill()


def _start(command, cwd, environment, output, reports):
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        pass_fds=[reports.fileno()],
    )
