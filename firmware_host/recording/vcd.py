"""Reads Value Change Dump files, as a stream, whoever wrote them.

pyvcd's tokenizer is not used: it is several times slower, and it refuses files that people really
have, such as those with sigrok's META line or with a name like `Channel 0`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from firmware_host.errors import UserError
from firmware_host.inputs import Edge
from firmware_host.recording.vcd_header import Header
from firmware_host.recording.vcd_words import Words
from firmware_host.table.text import open_to_read, shorten

MAX_YEARS = 10
"""Up to here, a float of seconds still holds every microsecond."""

_MAX_SECONDS = MAX_YEARS * 365 * 86_400
# Besides Verilog's 0, 1, x and z, VHDL has weak levels and more ways of not knowing.
_LEVELS = dict.fromkeys("0lL", 0) | dict.fromkeys("1hH", 1) | dict.fromkeys("xXzZuUwW-", -1)
_DIGITS = "".join(_LEVELS)
_BRACKETS = {"$dumpvars", "$dumpall", "$dumpon", "$dumpoff", "$end"}
_DECIMAL = re.compile(r"[0-9]{1,40}\.[0-9]{1,40}")
_REPAIR = "Correct or delete that line, or save the recording again."

_Taps = dict[str, list[tuple[str, int]]]
"""For each variable's code, the pins that it drives and the positions of their bits."""


class Trace:
    """An open recording, which can be read once."""

    def __init__(self, words: Words, warn: Callable[[str], None]) -> None:
        self._words = words
        self._warn = warn
        self._header = Header(words)
        self._numerator, self._denominator = self._header.tick.as_integer_ratio()
        self.signals = tuple(self._header.signals)
        """Their names. A vector's bits are `name[3]`."""
        self.declared = tuple(self._header.declared)
        """The same signals, with their scopes."""
        self.comments = tuple(self._header.comments)
        """Those in the header."""
        self.end = 0.0
        """The last timestamp read so far, in seconds."""
        self.began: float | None = None
        """When the first values are given: at the first timestamp, or an opening `$dumpvars`."""
        self.cut = False
        """The file ended within a time or a value, so more was recorded than it holds."""
        self._has_values = False

    def read(self, wanted: Mapping[str, str]) -> Iterator[Edge | str]:
        """Each value of the `wanted` signals (name to pin), and each comment, in the file's order.

        First values and repeated ones are included. The level is -1 for `x` and `z`.
        """
        taps: _Taps = {code: [] for code in self._header.codes}
        for name, pin in wanted.items():
            if bit := self._header.signals.get(name):
                taps[bit.code].append((pin, bit.position))
        words = self._words
        try:
            yield from self._changes(taps)
        except EOFError:
            self.cut = True
        if self.cut or words.ragged:
            self._warn(f"{words.place}: the recording is cut off. It plays up to {self.end} s.")

    def _changes(self, taps: _Taps) -> Iterator[Edge | str]:
        words = self._words
        for word in words:
            kind = word[0]
            if kind == "#":
                self._advance(word[1:])
                continue
            if kind in _LEVELS:
                value, code = kind, word[1:] or self._next()
            elif kind in "bB" and not word[1:].strip(_DIGITS):
                value, code = word[1:], self._next()
            else:
                yield from self._other(word, taps)
                continue
            if code not in taps:
                if words.skip_aside():
                    continue
                raise self._damage(f"no `$var` declares a signal for {shorten(word)}")
            if words.doubtful and any(other.startswith(code) for other in taps.keys() - {code}):
                raise EOFError  # It may be half of another signal's code.
            if not self._has_values:
                self._has_values, self.began = True, self.began or 0.0
            for pin, position in taps[code]:
                yield Edge(self.end, pin, _level(value, position))

    def _other(self, word: str, taps: _Taps) -> Iterator[str]:
        if word == "$comment":
            yield self._next()
        elif word == "$dumpvars" and not self._has_values:
            self.began = self.end
        elif word not in _BRACKETS:
            is_real_or_string = word[0] in "rRsS" and self._next() in taps
            if not (is_real_or_string or self._words.skip_aside()):
                raise self._damage(f"{shorten(word)} is neither a time nor a value")

    def _advance(self, written: str) -> None:
        if written.isdecimal() and len(written) <= 40:
            # Dividing integers rounds once, so 1234567 us is exactly the float 1.234567.
            t = int(written) * self._numerator / self._denominator
        elif _DECIMAL.fullmatch(written):
            t = float(Fraction(written) * self._header.tick)
        else:
            raise self._damage(f"{shorten('#' + written)} is not a time")
        if t < self.end:
            raise self._damage(f"time runs backwards, from {self.end} s to {t} s")
        if t > _MAX_SECONDS:
            cause = f"the time {t:g} s is over the limit of {MAX_YEARS} years"
            raise self._words.error(cause, "Check that line, and the `$timescale`.")
        self.end = t
        if self.began is None:
            self.began = t

    def _next(self) -> str:
        if (word := next(iter(self._words), None)) is None:
            raise EOFError
        return word

    def _damage(self, cause: str) -> UserError | EOFError:
        """Nonsense in the very last word is only where the file was cut."""
        return EOFError() if self._words.doubtful else self._words.error(cause, _REPAIR)


def _level(value: str, position: int) -> int:
    if position < len(value):
        return _LEVELS[value[~position]]
    return -1 if _LEVELS.get(value[:1], -1) == -1 else 0  # Writers drop a vector's leading digits.


@contextmanager
def read_vcd(
    path: Path, *, warn: Callable[[str], None], progress: Callable[[int], None] | None = None
) -> Iterator[Trace]:
    """Open a recording and read its header. `progress` is told how many bytes have been read."""
    with open_to_read(path, "a VCD recording") as file:
        yield Trace(Words(path, file, progress), warn)
