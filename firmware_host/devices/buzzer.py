"""A passive buzzer on one of the Pi's pins."""

from gpiozero import Factory, PWMOutputDevice

_DUTY = (0.0, 0.05, 0.1, 0.25, 0.5)
"""For each volume. A square wave is loudest when it is high for half of the time."""


class Buzzer:
    def __init__(self, factory: Factory, pin: str) -> None:
        self._device = PWMOutputDevice(pin, frequency=1000, pin_factory=factory)

    def sound(self, pitch: int, volume: int) -> None:
        """A pitch of 0 is silence, with the pin low."""
        if pitch:
            self._device.frequency = pitch
        self._device.value = _DUTY[volume] if pitch else 0

    def close(self) -> None:
        self._device.close()
