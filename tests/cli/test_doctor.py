"""The conversation, on the real pin and LED libraries."""

import signal
from functools import partial

import pytest
from click.testing import CliRunner

from firmware_host.cli.conversation import Conversation
from firmware_host.cli.doctor import command
from firmware_host.inputs import pin_backends
from firmware_host.outputs import leds
from firmware_host.setup import bench, system
from tests import fake_pi
from tests.support import harmless

pi = fake_pi.pi
TEXT = "# Our table\n[panel]\npass = 17 # green\n"


@pytest.fixture
def doctor(pi, tmp_path, monkeypatch):
    monkeypatch.setattr(
        pin_backends, "open_inputs", partial(pin_backends.open_inputs, root=pi.root)
    )
    monkeypatch.setattr(system, "check_system", partial(system.check_system, root=pi.root))
    monkeypatch.setattr(leds, "spi_device", lambda _: pi.root / "dev/spidev0.0")
    monkeypatch.setattr(bench.Bench, "wait", lambda *_: None)

    def run(*options, keys=""):
        path = tmp_path / "table.toml"
        path.write_text(TEXT)
        result = CliRunner().invoke(command, ["--table", str(path), *options], input=keys)
        return result, path.read_text()

    return run


def test_a_correction_is_shown_and_written_only_on_yes(doctor):
    result, text = doctor("--only", "lights", keys="green\nRed\nblue\n\n")
    assert '+order = "RGB"' in result.output
    assert (result.exit_code, text) == (1, TEXT)
    result, text = doctor("--only", "lights", keys="green\nred\nblue\ny\n")
    assert text == TEXT + '\n[lights]\norder = "RGB"\n'


def test_a_dead_button_gets_its_cure(doctor):
    result, text = doctor("--guided", keys="\n\nred\ngreen\nblue\n")
    assert "failed  pass button: dead: GPIO17 never reads pressed\n        Check" in result.output
    assert "ok      lights" in result.output
    assert text == TEXT


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stop_in_the_middle_of_a_question_puts_the_strip_out(doctor, pi, monkeypatch, name):
    monkeypatch.setattr(Conversation, "ask", lambda *_: signal.raise_signal(signal.Signals[name]))
    with harmless(signal.Signals[name]):
        result, _ = doctor("--only", "lights")
    assert "Aborted" in result.output
    assert [any(frame) for frame in pi.spi_frames(3 * 40)[-2:]] == [True, False]


def test_walking_away_changes_nothing_and_leaves_the_strip_dark(doctor, pi):
    result, text = doctor("--only", "lights", keys="green\n")
    assert ("Aborted" in result.output, text) == (True, TEXT)
    assert not any(pi.spi_frames(3 * 40)[-1])
