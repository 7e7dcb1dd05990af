"""The guided test, with a node's real firmware at the other end of a serial port."""

from contextlib import closing

import pytest
from gpiozero.pins.mock import MockFactory

from firmware_host.inputs.pins import GpioInputs
from firmware_host.setup.bench import open_bench
from firmware_host.setup.corrections import Corrections
from firmware_host.setup.guide import guided_test
from tests.nodes.bench import Pico, UsbCable
from tests.nodes.tables import small_table
from tests.support import eventually


class Builder:
    """Has swapped the two buttons, and mounted the red snail's encoder backwards."""

    def __init__(self, pico):
        self.pico = pico
        self.probe = None

    def do(self, task):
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
def test_parts_on_a_node_are_tested_like_the_pis_own(tmp_path):
    with closing(Pico(tmp_path, "pico")) as pico, closing(UsbCable(pico, tmp_path)) as cable:
        builder, corrections = Builder(pico), Corrections()
        with open_bench(small_table(cable.path), GpioInputs(MockFactory(), []), builder) as bench:
            builder.probe = bench.probe
            list(guided_test(bench, corrections, ("buttons", "shells")))
    assert corrections.found_on["pico:GP0"] == "pico:GP27"
    assert corrections.found_on["pico:GP27"] == "pico:GP0"
    assert corrections.snails == {"red": {"reverse": True}}
