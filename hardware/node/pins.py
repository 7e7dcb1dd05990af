"""The board's pins, and the limit that keeps one pin's interrupts from crowding out the rest."""

import micropython
from machine import Pin, disable_irq, enable_irq
from ticks import TICKS, now_us

TYPE_CHECKING = False  # A board has no `typing`, and never evaluates an annotation.
if TYPE_CHECKING:
    from collections.abc import Callable

_PINS = list(range(23)) + [26, 27, 28]  # noqa: RUF005 - MicroPython has no [*a, b].
_BOTH_EDGES = Pin.IRQ_RISING | Pin.IRQ_FALLING
_BURST = 64
"""Interrupts that a quiet pin may have at any speed, as when a contact bounces."""
_OVERDRAFT = 16
"""Interrupts beyond the limit to wait for a good level to pause at."""
_RESUME_US = 20_000


class Interrupt:
    """Calls `on_edge` at a pin's edges, but on average no more than once in `gap_us`.

    A pin that goes faster is paused until `resume`. `on_edge` returns whether the level that it has
    just read is a harmless one to be left with meanwhile.

    It runs as a hard interrupt, even during garbage collection, and so must allocate nothing. On a
    Pico that means keeping every integer below 2**30.
    """

    def __init__(self, pin: Pin, on_edge: Callable[[Pin], bool], gap_us: int) -> None:
        self.paused = False
        self._pin, self._on_edge, self._gap_us = pin, on_edge, gap_us
        self._allowed = _BURST
        self._allowed_at = now_us()
        pin.irq(self._interrupt, _BOTH_EDGES, hard=True)

    def resume(self) -> None:
        """Listen again, starting from the pin's level now."""
        interrupts = disable_irq()
        try:
            self.paused, self._allowed = False, 0
            self._pin.irq(self._interrupt, _BOTH_EDGES, hard=True)
            self._interrupt(self._pin)
        finally:
            enable_irq(interrupts)

    @micropython.native
    def _interrupt(self, pin: Pin) -> None:
        may_pause = self._on_edge(pin)
        self._allowed -= 1
        if self._allowed > 0:
            return
        now = now_us()
        earned = ((now - self._allowed_at) & TICKS) // self._gap_us
        if earned:
            self._allowed, self._allowed_at = min(earned, _BURST), now
        elif may_pause or self._allowed < -_OVERDRAFT:
            self.paused = True
            pin.irq(None)


class Board:
    """Hands out pins, and takes them all back."""

    def __init__(self, pulled_down: list[int]) -> None:
        self.pulled_down = pulled_down
        self._taken: dict[int, Pin] = {}
        self._interrupts: list[Interrupt] = []
        self._resumed = now_us()

    def take(self, number: int) -> Pin:
        if number not in _PINS or number in self._taken:
            raise ValueError  # The others work the power supply and the radio.
        pull = Pin.PULL_DOWN if number in self.pulled_down else Pin.PULL_UP
        pin = self._taken[number] = Pin(number, Pin.IN, pull)
        return pin

    def listen(self, pin: Pin, on_edge: Callable[[Pin], bool], gap_us: int) -> Interrupt:
        self._interrupts.append(Interrupt(pin, on_edge, gap_us))
        return self._interrupts[-1]

    def resume(self) -> None:
        """Give the paused pins another chance, if it is time to. Call often."""
        if (now_us() - self._resumed) & TICKS >= _RESUME_US:
            self._resumed = now_us()
            for interrupt in self._interrupts:
                if interrupt.paused:
                    interrupt.resume()

    def release(self) -> None:
        for pin in self._taken.values():
            pin.irq(None)
