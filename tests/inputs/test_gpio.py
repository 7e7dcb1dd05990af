import gc

import pytest
from gpiozero import PinFixedPull
from gpiozero.pins.mock import MockFactory

from firmware_host.inputs.pins import GpioInputs


@pytest.fixture
def factory():
    return MockFactory()


def watched(factory):
    inputs, edges = GpioInputs(factory, ["GPIO17", "GPIO27"], pull_down=["GPIO27"]), []
    inputs.watch(lambda pin, level, at: edges.append((pin, level)))
    return inputs, edges


def lose_an_edge(pin, level):
    pin._change_state(bool(level))


def test_pins_are_pulled_up_unless_listed(factory):
    inputs, _ = watched(factory)
    assert inputs.levels() == {"GPIO17": 1, "GPIO27": 0}


def test_a_lambda_still_hears_edges_although_gpiozero_holds_callbacks_weakly(factory):
    _inputs, edges = watched(factory)
    gc.collect()
    factory.pin("GPIO17").drive_low()
    assert edges == [("GPIO17", 0)]


def test_a_beam_that_is_blocked_at_the_start_is_seen(factory):
    inputs = GpioInputs(factory, ["GPIO17"])
    factory.pin("GPIO17").drive_low()  # Any earlier, and the mock's pull-up would erase it.
    assert inputs.levels() == {"GPIO17": 0}


def test_rereading_releases_a_button_whose_edge_was_lost(factory):
    inputs, edges = watched(factory)
    factory.pin("GPIO17").drive_low()
    lose_an_edge(factory.pin("GPIO17"), 1)
    assert inputs.reread(1.0)
    assert edges == [("GPIO17", 0)]
    assert not inputs.reread(1.1)
    assert not inputs.reread(1.2)
    assert edges == [("GPIO17", 0), ("GPIO17", 1)]


def test_rereading_does_not_double_an_edge_that_was_on_its_way(factory):
    inputs, edges = watched(factory)
    pin = factory.pin("GPIO17")
    lose_an_edge(pin, 0)
    assert inputs.reread(1.0)
    pin._call_when_changed()
    lose_an_edge(pin, 1)  # A turning encoder always has another on its way.
    assert inputs.reread(1.1)
    assert edges == [("GPIO17", 0)]


def test_closing_or_failing_gives_the_pins_back(factory):
    with pytest.raises(PinFixedPull):
        GpioInputs(factory, ["GPIO17", "GPIO2"], pull_down=["GPIO2"])
    inputs, edges = watched(factory)
    inputs.close()
    factory.pin("GPIO17").drive_low()
    assert edges == []
    assert GpioInputs(factory, ["GPIO17"]).levels() == {"GPIO17": 1}
