from gpiozero.pins.mock import MockFactory

from firmware_host.outputs.leds import light_pin, open_leds
from firmware_host.table.schema import Lights

LIGHTS = Lights("gpio", leds={"zone": ("GPIO16", "GPIO20"), "players": ("GPIO4",)})


def test_each_led_follows_its_pixel_and_its_pin_is_let_go_at_the_end():
    factory = MockFactory()
    pins = [factory.pin(pin) for pin in LIGHTS.led_pins]
    with open_leds(factory, LIGHTS) as show:
        show([(0, 0, 1), (0, 0, 0), (255, 255, 255)])
        assert [pin.state for pin in pins] == [1, 0, 1]
    assert {pin.function for pin in pins} == {"input"}


def test_a_pin_that_is_held_low_is_not_kept_driven(monkeypatch):
    factory = MockFactory()
    with light_pin(factory, "GPIO4") as rose:
        assert (rose, factory.pin("GPIO4").function) == (True, "output")
    monkeypatch.setattr(factory.pin("GPIO5"), "_get_state", lambda: False)
    with light_pin(factory, "GPIO5") as rose:
        assert (rose, factory.pin("GPIO5").function) == (False, "input")
