"""Watches what one host has asked for, and decides when to tell it what."""

from pins import Board
from sensors import CHANGES, KEPT, Angle, Battery, Quadrature, Switches
from ticks import TICKS, difference, now_us
from wire import numbers

_GATHER_US = 20_000
"""A burst of changes shares a line."""
_EDGES_A_LINE = 12


class Reporter:
    def __init__(self, watch: dict[str, str], boot: str) -> None:
        """Raises ValueError if the board cannot do what is asked."""
        self.session = watch["session"]
        self._boot = boot
        self._beats = [ms * 1000 for ms in numbers(watch.get("beats", ""))]
        self._idle = int(watch.get("idle", "500")) * 1000
        self._board = board = Board(numbers(watch.get("down", "")))
        try:
            self._switches = Switches(board, numbers(watch.get("pins", "")))
            self._encoders: list[Quadrature | Angle] = []
            for kind, key in ((Quadrature, "quad"), (Angle, "angle")):
                for pair in watch[key].split(",") if key in watch else ():
                    first, second = numbers(pair, "/")
                    self._encoders.append(kind(board, first, second))
            self._battery = Battery(board, int(watch["battery"])) if "battery" in watch else None
        except ValueError:
            self.stop()
            raise
        self._seq = self._sent = self._beat = 0
        self._counts: list[int | None] = []
        self._spoke = self._changed = now_us()
        self._urgent = True

    def stop(self) -> None:
        self._board.release()

    def hurry(self) -> None:
        self._urgent = True

    def resend(self, total: int) -> None:
        """Go back to the change after this many, if it is still kept."""
        if (self._switches.total - total) & CHANGES < KEPT:
            self._sent = total & CHANGES
            self._urgent = True

    def poll(self) -> str | None:
        """The report that is due, if any. Call often: an angle sensor is read only here."""
        counts = [encoder.read() for encoder in self._encoders]
        self._board.resume()
        now, levels, total = self._switches.snapshot()
        # Compared as a distance round the clock, so that no stall can look like the future.
        quiet = (now - self._spoke) & TICKS
        news = total != self._sent or counts != self._counts
        if self._urgent or (news and quiet >= _GATHER_US):
            self._beat, self._changed = 0, now
        elif not self._beat_is_due(now) and quiet < self._idle:
            return None
        if total != self._sent:
            self._beat, self._changed = 0, self._switches.times[(total - 1) % KEPT]
        self._beat_is_due(now)  # This report serves for any beat that has passed.
        self._spoke, self._counts, self._urgent = now, counts, False
        return self._report(now, levels, total)

    def _beat_is_due(self, now: int) -> bool:
        before = self._beat
        age = difference(now, self._changed, TICKS)
        while self._beat < len(self._beats) and age >= self._beats[self._beat]:
            self._beat += 1
        return self._beat != before

    def _report(self, now: int, levels: int, total: int) -> str:
        switches = self._switches
        waiting = (total - self._sent) & CHANGES
        if waiting > KEPT - 2 * _EDGES_A_LINE:
            waiting = 0  # They are being overwritten. The host will see the gap.
        elif waiting > _EDGES_A_LINE:
            # Describe the moment of the last change that fits, and send the rest next.
            waiting, total = _EDGES_A_LINE, (self._sent + _EDGES_A_LINE) & CHANGES
            now, levels = switches.times[(total - 1) % KEPT], switches.levels[(total - 1) % KEPT]
            self._urgent = True
        self._sent = total
        self._seq += 1

        line = f"state boot={self._boot} session={self.session} seq={self._seq}"
        line += f" t={now} pins={levels:x} n={total}"
        if waiting:
            slots = [change % KEPT for change in range(total - waiting, total)]
            line += " edges=" + ",".join(self._edge(slot, now) for slot in slots)
        if self._counts:
            line += " counts=" + ",".join("?" if n is None else str(n) for n in self._counts)
        if any(encoder.lost for encoder in self._encoders):
            line += " lost=" + ",".join(str(encoder.lost) for encoder in self._encoders)
        if self._battery:
            line += f" mv={self._battery.millivolts()}"
        return line

    def _edge(self, slot: int, now: int) -> str:
        pin = self._switches.pins[slot]
        level = self._switches.levels[slot] >> pin & 1
        return f"{pin}:{level}:{(now - self._switches.times[slot]) & TICKS}"
