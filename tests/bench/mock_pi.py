"""`tableref` itself, but on gpiozero's mock pins, and with a strip that only notes the time."""

import asyncio
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext

from firmware_host.cli.main import main
from firmware_host.daemon import daemon
from firmware_host.devices import backends, strip_writer
from firmware_host.devices.mock_pins import MockPins
from firmware_host.lights.palette import DARK
from tests.bench import probe
from tests.bench.probe import ORDERS, Stopwatch, count_changed, report

EDGES_A_SECOND = 5000
SPIN_S = 5


class MockPi:
    """Takes its orders on the daemon's loop. Some are for another thread, which plays lgpio's."""

    def __init__(self):
        self.stopwatch = Stopwatch()
        self.thread = ThreadPoolExecutor(1)

    @contextmanager
    def open_inputs(self, table):
        self.table = table
        self.frame = self.before = (DARK,) * table.lights.pixels
        self.pins = MockPins(backends.header_pins(table), table.pins.pull_down, time.monotonic)
        asyncio.get_running_loop().add_reader(ORDERS, self.obey)
        with closing(self.pins):
            yield self.pins.inputs

    def show(self, frame):
        self.stopwatch.lap("written")
        self.frame = frame

    def obey(self):
        match os.read(ORDERS, 1).decode():
            case probe.PRESS:
                self.before = self.frame
                self.pins.drive(self.table.panel["pass"], 0)
            case probe.RELEASE:
                self.release()
            case probe.RELEASE_IN_THREAD:
                self.thread.submit(self.release)
            case probe.REPORT:
                laps = map(self.stopwatch.milliseconds, ("handed over", "written"))
                report(count_changed(self.before, self.frame), *laps)
            case probe.SPIN:
                self.thread.submit(self.spin)
            case _:
                sys.exit("The benchmark has gone.")

    def release(self):
        pin = self.table.panel["pass"]
        self.stopwatch.start()
        self.pins.drive(pin, 1)

    def spin(self):
        """Turn all four shells forwards, and see what the referee has made of it."""
        snails, steps = self.table.race.snails, EDGES_A_SECOND * SPIN_S
        started = time.monotonic()
        for step in range(steps):
            if (early := started + step / EDGES_A_SECOND - time.monotonic()) > 0:
                time.sleep(early)
            for snail in snails:  # Both pins idle high, and A leads.
                self.pins.drive(snail.b if step % 2 else snail.a, step // 2 % 2)
        rate = steps / (time.monotonic() - started)
        table = self.pins.inputs._lines[0].on_edge.__self__
        ended = table.now()
        while table.complete < ended:
            time.sleep(0.01)
        report(
            rate, sum(abs(steps - shell.net) for shell in table.snapshot().sensors.shells.values())
        )


if __name__ == "__main__":
    pi = MockPi()

    class TimedWriter(strip_writer.StripWriter):
        def __init__(self, lights, on_fault, open_strip):
            super().__init__(lights, on_fault, lambda lights: nullcontext(pi.show))

        def show(self, frame):
            pi.stopwatch.lap("handed over")
            super().show(frame)

    strip_writer.StripWriter = TimedWriter
    backends.open_inputs = pi.open_inputs
    if os.environ.get("BENCH_NO_WAITS"):
        daemon.KERNEL_LAG_S = 0.0
    main()
