"""A pin that chatters costs a node's other pins nothing. The firmware runs under MicroPython."""

from contextlib import closing
from itertools import pairwise

import pytest

from firmware_host.inputs.nodes.protocol import TICKS
from tests.nodes.bench import Pico
from tests.nodes.terminal import Terminal

pytestmark = pytest.mark.trial

BUTTON, PULLED_DOWN, A, B, RIVER = 1, 2, 4, 5, 27
PULSE_US = 12_000
INTERRUPT_US = 85


@pytest.fixture
def pico(tmp_path):
    with closing(Pico(tmp_path, "pico")) as pico:
        yield pico


@pytest.fixture
def usb(pico):
    usb = Terminal(pico.usb)
    usb.watch(pins=f"{BUTTON},{PULLED_DOWN},{RIVER}", down=PULLED_DOWN, quad=f"{A}/{B}", idle=50)
    return usb


def pulses(count, gap=0.03):
    return [(gap, "pin", RIVER, 0), (PULSE_US / 1e6, "pin", RIVER, 1)] * count


def edges(states, pin):
    """Each as its time and level."""
    changes = ((state, change) for state in states for change in state.changes)
    return [(state.ticks - each.age_us, each.level) for state, each in changes if each.pin == pin]


def lengths(edges, level):
    return [(end - start) % TICKS for (start, was), (end, _) in pairwise(edges) if was == level]


def hear_pulses(usb, count):
    """The reports up to the end of the river's last pulse."""
    states = []
    while len(edges(states, RIVER)) < 2 * count:
        assert len(states) < 1000, "some of the river's edges never came"
        states.append(usb.next("state"))
    return states


@pytest.mark.parametrize("rate", [300, 2000, 20_000])
@pytest.mark.parametrize("pin", [BUTTON, A], ids=["switch", "encoder"])
def test_every_pulse_of_another_pin_is_reported_with_its_length(pico, usb, pin, rate):
    pico.play([(0, "chatter", pin, rate), *pulses(10)])
    states = hear_pulses(usb, 10)
    assert lengths(edges(states, RIVER), 0) == pytest.approx([PULSE_US] * 10, abs=2 * INTERRUPT_US)


def test_a_flick_can_still_be_sent_again_after_three_seconds_of_chatter(pico, usb):
    pico.play([(0, "chatter", BUTTON, 2000), *pulses(20), *pulses(1, gap=2.2)])
    hear_pulses(usb, 21)
    usb.send("resend", n=0)
    assert len(lengths(edges(hear_pulses(usb, 21), RIVER), 0)) == 21


@pytest.mark.parametrize(("pin", "pressed"), [(BUTTON, 0), (PULLED_DOWN, 1)])
def test_chatter_still_shows_but_never_looks_like_a_press(pico, usb, pin, pressed):
    pico.play([(0, "pin", pin, 1 - pressed), (0.01, "chatter", pin, 2000)])
    states = []
    while len(seen := edges(states, pin)) < 200:
        states.append(usb.next("state"))
    assert max(lengths(seen, pressed)) <= 500 + INTERRUPT_US


@pytest.mark.parametrize("level", [0, 1])
def test_a_pin_that_calms_down_is_read_truly_and_trusted_again(pico, usb, level):
    pico.play([(0, "chatter", RIVER, 20_000), (0.2, "chatter", RIVER, 0), (0, "pin", RIVER, level)])
    pico.play([(0.8, "pin", BUTTON, 0)])
    assert usb.states_until(lambda state: edges([state], BUTTON))[-1].pins >> RIVER == level
    pico.play((0.001, "pin", RIVER, (level + 1 + edge) % 2) for edge in range(60))
    times = [time for time, _ in edges(hear_pulses(usb, 30), RIVER)]
    assert [(end - start) % TICKS for start, end in pairwise(times)] == [1000] * 59


def test_a_chattering_encoder_at_rest_gains_no_count(pico, usb):
    pico.play([(0, "chatter", A, 20_000), (0.3, "chatter", A, 0), (0, "pin", A, 1), *pulses(5)])
    hear_pulses(usb, 5)
    usb.next("state")
    assert usb.next("state")[-3:-1] == ([0], [])


def test_an_encoder_that_turns_too_fast_owns_up_to_losing_count(pico, usb):
    pico.roll(A, B, 4000, rate=11_000)
    pico.play(pulses(1))
    assert hear_pulses(usb, 1)[-1].lost
