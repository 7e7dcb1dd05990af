"""Switches, encoders and the battery. The `_on_edge` methods are called by `pins.Interrupt`."""

from array import array
from time import ticks_us

import micropython
from machine import ADC, Pin, SoftI2C, disable_irq, enable_irq
from pins import Board
from ticks import TICKS, difference, now_us

CHANGES = 0xFFFF
KEPT = 1024
"""How many changes can be sent again: room for a flick, beside 3 s of a pin at its limit."""

_SWITCH_GAP_US = 10_000
_ENCODER_GAP_US = 200
"""10,000 edges a second on two pins, which takes most of an emulated Pico's time."""


class Switches:
    """Keeps the last changes of the beams and buttons, each with its time and every level."""

    def __init__(self, board: Board, numbers: list[int]) -> None:
        self.times = array("I", bytes(4 * KEPT))
        self.levels = array("I", bytes(4 * KEPT))
        self.pins = bytearray(KEPT)
        self.total = 0
        self._state = 0
        self._numbers = {board.take(number): number for number in numbers}
        self._idle = sum(1 << number for number in numbers if number not in board.pulled_down)
        interrupts = disable_irq()
        try:
            for pin, number in self._numbers.items():
                board.listen(pin, self._on_edge, _SWITCH_GAP_US)
                self._state |= pin.value() << number
        finally:
            enable_irq(interrupts)

    def snapshot(self) -> tuple[int, int, int]:
        """The time, the levels and the number of changes, all at one instant."""
        interrupts = disable_irq()
        time, state, total = now_us(), self._state, self.total
        enable_irq(interrupts)
        return time, state, total

    @micropython.native
    def _on_edge(self, pin: Pin) -> bool:
        number = self._numbers[pin]
        if pin.value() != (self._state >> number) & 1:
            self._state ^= 1 << number
            slot = self.total % KEPT
            self.times[slot] = ticks_us() & TICKS
            self.levels[slot] = self._state
            self.pins[slot] = number
            self.total = (self.total + 1) & CHANGES
        # Paused at the other level, chatter would look like a long press.
        return not (self._state ^ self._idle) >> number & 1


class Quadrature:
    def __init__(self, board: Board, a: int, b: int) -> None:
        self.lost = 0
        self._a, self._b = board.take(a), board.take(b)
        self._phase = self._read_phase()
        self._edges = self._edges_seen = self._count = 0
        self._a_interrupt = board.listen(self._a, self._on_edge, _ENCODER_GAP_US)
        self._b_interrupt = board.listen(self._b, self._on_edge, _ENCODER_GAP_US)

    def read(self) -> int | None:
        if self._a_interrupt.paused and self._b_interrupt.paused:
            self.lost = (self.lost + 1) & 0xFFFFFF  # With one running, `_on_edge` sees the loss.
        edges = self._edges
        self._count += difference(edges, self._edges_seen, 0xFFFFFF)
        self._edges_seen = edges
        return self._count

    @micropython.native
    def _read_phase(self) -> int:
        """0, 1, 2, 3 as A leads B."""
        b = self._b.value()
        return (b << 1) | (self._a.value() ^ b)

    @micropython.native
    def _on_edge(self, _pin: Pin) -> bool:
        phase = self._read_phase()
        step = (phase - self._phase) & 3
        self._phase = phase
        if step == 2:  # Both pins have changed, and nothing says which was first.
            self.lost = (self.lost + 2) & 0xFFFFFF
        elif step:
            self._edges = (self._edges + 2 - step) & 0xFFFFFF
        return True


class Angle:
    """An AS5600. Its address is fixed, so each has a software bus to itself."""

    lost = 0
    _ADDRESS, _STATUS, _RAW_ANGLE, _MAGNET_DETECTED = 0x36, 0x0B, 0x0C, 0x20
    _JITTER = 3

    def __init__(self, board: Board, sda: int, scl: int) -> None:
        self._bus = SoftI2C(sda=board.take(sda), scl=board.take(scl), freq=400_000, timeout=1000)
        self._count: int | None = None

    def read(self) -> int | None:
        """The angle in 4096ths, plus the whole turns. None without a sensor and its magnet."""
        try:
            if (
                not self._bus.readfrom_mem(self._ADDRESS, self._STATUS, 1)[0]
                & self._MAGNET_DETECTED
            ):
                return None
            high, low = self._bus.readfrom_mem(self._ADDRESS, self._RAW_ANGLE, 2)
        except OSError:
            return None
        angle = (high << 8 | low) & 0xFFF
        if self._count is None:
            self._count = angle
        elif abs(step := difference(angle, self._count, 0xFFF)) > self._JITTER:
            self._count += step
        return self._count


class Battery:
    def __init__(self, board: Board, number: int) -> None:
        self._adc = ADC(board.take(number))

    def millivolts(self) -> int:
        return sum(self._adc.read_u16() for _ in range(4)) * 3300 // (4 * 65535)
