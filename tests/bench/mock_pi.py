"""`tableref` itself, but on gpiozero's mock pins, and with a strip that only notes the time."""

import math
import os
import sys
import threading
import time
from contextlib import closing, contextmanager, nullcontext
from queue import SimpleQueue

from firmware_host.cli import main
from tests.bench import probe
from tests.bench.probe import ORDERS, Stopwatch, count_changed, report

EDGES_A_SECOND = 5000
SPIN_S = 5


class MockPi:
    """Takes its orders on the daemon's loop. Some are for another thread, which plays lgpio's."""

    def __init__(self):
        self.stopwatch = Stopwatch()
        self.called_at = math.nan
        self.for_the_pins = SimpleQueue()
        threading.Thread(target=self.play_lgpio, daemon=True).start()

    def play_lgpio(self):
        while True:
            job, *arguments = self.for_the_pins.get()
            job(*arguments)

    @contextmanager
    def open_inputs(self, table):
        import asyncio

        from firmware_host.inputs.pin_backends import header_pins
        from firmware_host.inputs.pins import MockPins

        self.table = table
        self.frame = self.before = ((0, 0, 0),) * table.lights.pixels
        self.pins = MockPins(header_pins(table), table.pins.pull_down, time.monotonic)
        asyncio.get_running_loop().add_reader(ORDERS, self.obey)
        with closing(self.pins):
            yield self.pins.inputs

    def show(self, frame):
        self.stopwatch.lap("written")
        self.frame = frame

    def obey(self):
        match order := os.read(ORDERS, 1).decode("latin-1"):
            case probe.PRESS:
                self.before = self.frame
                self.pins.drive(self.table.panel["pass"], 0)
            case probe.RELEASE:
                self.timed_edge(self.table.panel["pass"], 1)
            case probe.RELEASE_IN_THREAD:
                self.for_the_pins.put((self.timed_edge, self.table.panel["pass"], 1))
            case probe.REPORT:
                laps = map(self.stopwatch.milliseconds, ("handed over", "written"))
                report(count_changed(self.before, self.frame), *laps)
            case probe.ANSWER:
                report(self.stopwatch.milliseconds("written"))
            case probe.CALL:
                report(self.called_at)
                self.called_at = math.nan
            case probe.SPIN | probe.SPIN_UNHEARD:
                self.for_the_pins.put((self.spin, order == probe.SPIN))
            case _ if edge := probe.edge_in(order):
                self.for_the_pins.put((self.timed_edge, *edge))
            case _:
                sys.exit("The benchmark has gone.")

    def timed_edge(self, pin, level):
        self.stopwatch.start()
        self.pins.drive(pin, level)

    def spin(self, heard):
        """Turn all four shells forwards, and see what the referee has made of it."""
        snails, steps = self.table.race.snails, EDGES_A_SECOND * SPIN_S
        if not heard:  # gpiozero still makes each edge, and calls back with it.
            for line in self.pins.inputs._lines:
                line.device.pin.when_changed = self.ignore
        started = time.monotonic()
        for step in range(steps):
            if (early := started + step / EDGES_A_SECOND - time.monotonic()) > 0:
                time.sleep(early)
            for snail in snails:  # Both pins idle high, and A leads.
                self.pins.drive(snail.b if step % 2 else snail.a, step // 2 % 2)
        rate = steps / (time.monotonic() - started)
        ended = self.daemon.now()
        while heard and self.daemon.complete < ended + 0.01:
            time.sleep(0.01)
        shells = self.daemon.snapshot().sensors.shells.values()
        report(rate, sum(abs(steps - shell.net) for shell in shells))

    def ignore(self, at, state):
        pass


def fit_probes(pi):
    from firmware_host.daemon import daemon, output
    from firmware_host.inputs import pin_backends
    from firmware_host.outputs import leds

    class TimedWriter(leds.StripWriter):
        def __init__(self, lights, on_fault, open_strip):
            super().__init__(lights, on_fault, lambda lights: nullcontext(pi.show))

        def show(self, frame):
            pi.stopwatch.lap("handed over")
            super().show(frame)

    class Calls(output.Output):
        def on_events(self, news):  # The strip has had its frame by now.
            if any(type(each.event).__name__ == "TurtleLanded" for each in news):
                pi.called_at = time.monotonic()

    def drive_strip(table, drive=leds.drive_strip):
        pi.daemon = table
        table.attach(Calls())
        return drive(table)

    leds.StripWriter, leds.drive_strip = TimedWriter, drive_strip
    pin_backends.open_inputs = pi.open_inputs
    if os.environ.get("BENCH_NO_WAITS"):
        daemon.KERNEL_LAG_S = 0.0


if __name__ == "__main__":
    commands = main.tableref

    def with_probes(**options):
        """The daemon is imported from inside `main`, as it is for the real command."""
        fit_probes(MockPi())
        commands(**options)

    main.tableref = with_probes
    main.main()
