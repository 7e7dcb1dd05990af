"""The guided test, with a node's real firmware at the other end of a serial port."""

from contextlib import closing, nullcontext

import pytest
from gpiozero.pins.mock import MockFactory

from firmware_host.inputs import pin_backends
from firmware_host.inputs.pins import GpioInputs
from firmware_host.setup.bench import open_bench
from firmware_host.setup.doctor import GuidedTest
from tests.nodes.bench import Pico, UsbCable
from tests.nodes.tables import small_table
from tests.support import eventually


class Builder:
    """Has swapped the two buttons, and mounted the red snail's encoder backwards."""

    def __init__(self, pico):
        self.pico = pico
        self.probe = None

    def do(self, prompt):
        task = prompt.text
        if "let go" in task:
            eventually(lambda: not self.probe.silent_nodes)
        elif "button" in task:
            self.pico.pulse(27 if "pass" in task else 0, 0.05)
            eventually(lambda: len(self.probe._seen.edges) == 2)
        elif "Roll" in task:
            self.pico.roll(4, 5, -5 * 96)
            eventually(lambda: self.probe._seen.counts["red"] == -5 * 96)
        return "blue" not in task


@pytest.mark.trial
def test_parts_on_a_node_are_tested_like_the_pis_own(tmp_path, monkeypatch):
    no_pins = nullcontext(GpioInputs(MockFactory(), []))
    monkeypatch.setattr(pin_backends, "open_inputs", lambda table, pins: no_pins)
    with closing(Pico(tmp_path, "pico")) as pico, closing(UsbCable(pico, tmp_path)) as cable:
        builder, table = Builder(pico), small_table(cable.path)
        with open_bench(table) as bench:
            builder.probe = bench.probe
            findings = GuidedTest(table, bench, builder).run(("buttons", "shells"))
            failed = {each.subject: each.detail for each in findings if each.status == "failed"}
    assert failed == {
        "pass button": "swapped: it is on pico:GP27, not pico:GP0",
        "undo button": "swapped: it is on pico:GP0, not pico:GP27",
        "red snail": "it counts backwards",
    }
