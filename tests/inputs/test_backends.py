import os
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest

from firmware_host.daemon.daemon import KERNEL_LAG_S
from firmware_host.errors import UserError
from firmware_host.inputs import pin_backends
from firmware_host.inputs.pin_backends import input_thread_alive, load_backend, open_inputs
from firmware_host.pi import PiModel
from firmware_host.table.loading import parse_table
from tests import fake_pi
from tests.fake_pi import PI_4, PI_5, PULL_DOWN, PULL_UP
from tests.support import eventually

pi = fake_pi.pi
both_back_ends = pytest.mark.parametrize("backend", ["lgpio", "rpi-gpio"])


def table(backend="lgpio"):
    return parse_table(f"""
        panel = {{ pass = "GPIO17", undo = "GPIO27" }}
        pins = {{ backend = "{backend}", pull_down = ["GPIO27"], active_high = ["GPIO27"] }}
    """)


@both_back_ends
def test_edges_come_from_the_chip_with_the_right_label(pi, backend):
    edges = []
    with open_inputs(table(backend), pi.root) as inputs:
        assert inputs.levels() == {"GPIO17": 1, "GPIO27": 0}
        inputs.watch(lambda *edge: edges.append(edge[:2]))
        assert pi.lines.chip == 2
        assert pi.lines.modes[17] & PULL_UP
        assert pi.lines.modes[27] & PULL_DOWN
        assert not any(pi.lines.debounce.values())
        pi.lines.edge(17, 0)
        eventually(lambda: edges)
    assert edges == [("GPIO17", 0)]
    assert not pi.lines.modes


def test_lgpio_gives_the_kernels_time_and_level_for_a_pulse_that_is_long_over(pi):
    edges = []
    with open_inputs(table(), pi.root) as inputs:
        inputs.watch(lambda *edge: edges.append(edge))
        pi.lines.edge(17, 0, at=12.5)
        pi.lines.edge(17, 1, at=12.51)
        eventually(lambda: len(edges) == 2)
    assert edges == [("GPIO17", 0, 12.5), ("GPIO17", 1, 12.51)]


def test_the_rpi_gpio_api_gives_only_the_time_of_delivery(pi):
    edges, before = [], time.monotonic()
    with open_inputs(table("rpi-gpio"), pi.root) as inputs:
        inputs.watch(lambda *edge: edges.append(edge))
        pi.lines.edge(17, 0, at=0.5)
        eventually(lambda: edges)
    assert edges[0][2] >= before


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_death_of_lgpios_thread_is_noticed(pi):
    with open_inputs(table(), pi.root) as inputs:
        inputs.watch(lambda *edge: 1 / 0)
        assert input_thread_alive()
        pi.lines.edge(17, 0)
        eventually(lambda: not input_thread_alive())


@pytest.mark.parametrize(
    ("holder", "advice"),
    [("lg", "systemctl stop tableref"), ("onewire@4", "onewire@4.*config.txt")],
)
def test_a_busy_pin_is_named_with_its_holder(pi, holder, advice):
    pi.holders[27] = holder
    with pytest.raises(UserError, match=f"GPIO27.*{advice}"), open_inputs(table(), pi.root):
        pass


def test_a_pin_that_is_still_busy_as_it_closes_does_not_fail_the_stop(pi, monkeypatch):
    claim, refusals = pi.lines._gpio_claim_input, [-79]
    with open_inputs(table(), pi.root):
        monkeypatch.setattr(
            pi.lines, "_gpio_claim_input", lambda *how: refusals.pop() if refusals else claim(*how)
        )
    assert not refusals
    assert not pi.lines.modes


def test_only_lgpios_polling_thread_gets_slack_timers(pi, monkeypatch):
    slack, seen = Path("/proc/self/timerslack_ns"), []
    usual = slack.read_text()
    monkeypatch.setattr(pi.lines, "_gpiochip_open", lambda _: seen.append(slack.read_text()) or 0)
    with open_inputs(table(), pi.root):
        assert slack.read_text() == usual
    assert int(usual) < int(seen[0]) < KERNEL_LAG_S * 1e9 / 2


def test_the_thread_that_makes_a_buzzers_tone_keeps_exact_time(pi, monkeypatch):
    slack, seen = Path("/proc/self/timerslack_ns"), []
    monkeypatch.setattr(pi.lines, "_gpiochip_open", lambda _: seen.append(slack.read_text()) or 0)
    with open_inputs(parse_table("panel.pass = 17\nsound.buzzer = 18"), pi.root):
        assert seen == [slack.read_text()]


def test_a_claim_that_fails_is_one_clear_message(pi, monkeypatch):
    monkeypatch.setattr(pi.lines, "_gpio_claim_input", lambda *_: -79)
    with pytest.raises(UserError, match="lgpio: it cannot claim"), open_inputs(table(), pi.root):
        pass


@pytest.mark.parametrize(("backend", "module"), [("lgpio", "lgpio"), ("rpi-gpio", "RPi.GPIO")])
def test_a_missing_library_never_falls_back_to_another(pi, monkeypatch, backend, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    with pytest.raises(UserError, match="pip install"), open_inputs(table(backend), pi.root):
        pass


def test_the_empty_early_release_of_lgpio_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", ModuleType("lgpio"))
    with pytest.raises(UserError, match="empty"):
        load_backend("lgpio", PiModel(PI_4))


def test_lgpio_loads_from_a_folder_that_cannot_be_written(pi):
    script = (
        "import os; from firmware_host import pi; from firmware_host.inputs import pin_backends;"
        f"pin_backends.load_backend('lgpio', pi.PiModel({PI_4}));"
        "print(os.getcwd(), pin_backends.input_thread_alive())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd="/sys", capture_output=True, text=True
    )
    assert done.stdout == "/sys True\n", done.stderr


@pytest.mark.parametrize(
    ("present", "revision", "kernel", "cause"),
    [
        ({"RPi.GPIO", "rpi-lgpio"}, PI_4, "6.1.0-rpi7-rpi-v8", "overwritten each other"),
        ({"RPi.GPIO"}, PI_5, "6.1.0-rpi7-rpi-2712", "Pi 5"),
        ({"RPi.GPIO"}, PI_4, "6.12.25+rpt-rpi-v8", "Linux 6.6"),
    ],
)
def test_the_original_rpi_gpio_is_refused_where_it_cannot_work(
    monkeypatch, present, revision, kernel, cause
):
    monkeypatch.setattr(
        pin_backends, "installed", lambda name: "0.7.1" if name in present else None
    )
    monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(release=kernel))
    with pytest.raises(UserError, match=f"{cause}.*rpi-lgpio"):
        load_backend("rpi-gpio", PiModel(revision))


def test_the_original_rpi_gpio_is_accepted_where_it_can_work(monkeypatch):
    monkeypatch.setattr(pin_backends, "installed", {"RPi.GPIO": "0.7.1"}.get)
    monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(release="6.1.21-v8+"))
    monkeypatch.setitem(sys.modules, "RPi.GPIO", ModuleType("RPi.GPIO"))
    assert load_backend("rpi-gpio", PiModel(PI_4)) == "RPi.GPIO"
