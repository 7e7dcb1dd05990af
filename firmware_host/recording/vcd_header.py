"""What a VCD file declares before its first value: the unit of time, and the signals."""

import re
from fractions import Fraction
from typing import NamedTuple

from firmware_host.recording.vcd_words import MAX_LINE_CHARACTERS, Words
from firmware_host.table.text import shorten

MAX_SIGNALS = 100_000
"""Each bit of a vector is one."""
MAX_HEADER_CHARACTERS = 2 * MAX_LINE_CHARACTERS

_MAX_DECLARATION_CHARACTERS = 1000
_POWERS = {"": 0, "m": 3, "u": 6, "μ": 6, "n": 9, "p": 12, "f": 15, "a": 18, "z": 21}
_TIMESCALE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)([muμnpfaz]?)s(?:ec)?")
_RANGE = re.compile(r"(.+?) ?\[(-?[0-9]{1,9})(?: ?: ?(-?[0-9]{1,9}))?\]")
_NOT_LOGIC = {"real", "realtime", "shortreal", "real_parameter", "string"}


class Bit(NamedTuple):
    code: str
    """What the file calls the variable when it changes. Aliases share one."""
    position: int
    """From the right of the variable's value."""


class Declared(NamedTuple):
    """A signal in one of the places where the file declares it."""

    scopes: str
    """Each with a dot after it: `top.probe.`"""
    name: str
    """Newer libsigrok writes scopes into this too: `table.GPIO17`."""
    signal: str
    """Its key in `Header.signals`."""
    bit: Bit

    @property
    def path(self) -> str:
        return self.scopes + self.name


class Header:
    """Reads up to `$enddefinitions`. A name that is taken is qualified: `top.probe.GPIO17`."""

    def __init__(self, words: Words) -> None:
        self.signals: dict[str, Bit] = {}
        self.declared: list[Declared] = []
        self.codes: set[str] = set()
        self.comments: list[str] = []
        self.tick = Fraction(0)
        """Seconds for each unit of a timestamp."""
        self._words = words
        self._scopes = [""]
        self._bits = 0
        self._characters = 0
        self._read()
        if not self.tick:
            cure = "Add a line such as `$timescale 1 us $end` at the top."
            raise words.error("the header does not give the unit of time", cure)

    def _read(self) -> None:
        words = self._words
        started = False
        for word in words:
            if not word.startswith("$") and words.skip_aside():
                continue
            self._count(len(word))
            if word == "$comment":
                self.comments.append(next(iter(words)))
                self._count(len(self.comments[-1]))
            elif word.startswith("$"):
                started = True
                self._declare(word)
                if word == "$enddefinitions":
                    return
            elif started:
                raise words.error(f"found {shorten(word)} before `$enddefinitions`")
            else:
                raise words.not_vcd(word)
        if not self._characters:
            raise words.error("there is no recording in the file")
        raise words.error("the file ends within its header", "Save or copy the recording again.")

    def _declare(self, keyword: str) -> None:
        parts = [] if keyword == "$end" else self._until_end(keyword)
        match keyword:
            case "$timescale":
                self._set_timescale("".join(parts))
            case "$scope":
                self._scopes.append(f"{self._scopes[-1]}{' '.join(parts[1:])}.")
                self._count(len(self._scopes[-1]))
            case "$upscope" if len(self._scopes) > 1:
                self._scopes.pop()
            case "$var":
                self._add_variable(parts)

    def _until_end(self, keyword: str) -> list[str]:
        parts: list[str] = []
        size = 0
        for word in self._words:
            if word.endswith("$end"):  # Some writers leave no space before it.
                self._count(size)
                return parts + word.removesuffix("$end").split()
            parts.append(word)
            size += len(word)
            if size > _MAX_DECLARATION_CHARACTERS or word in ("$var", "$enddefinitions"):
                break
        cure = "Add the `$end`, or save the recording again."
        raise self._words.error(f"{shorten(keyword)} has no `$end`", cure)

    def _set_timescale(self, written: str) -> None:
        found = _TIMESCALE.fullmatch(written.casefold())
        if not found or not Fraction(found[1]):
            cure = "Write a number and one of s, ms, us, ns, ps or fs, such as `1 us`."
            raise self._words.error(f"the timescale {shorten(written)} is not a time", cure)
        self.tick = Fraction(found[1]) / 10 ** _POWERS[found[2]]

    def _add_variable(self, parts: list[str]) -> None:
        if len(parts) < 4 or not re.fullmatch("[0-9]{1,20}", parts[1]):
            cure = "Write it as `$var wire 1 ! GPIO17 $end`."
            raise self._words.error("a `$var` lacks its type, width, code or name", cure)
        kind, size, code, *name = parts
        width = 0 if kind in _NOT_LOGIC else int(size)
        self._bits += max(width, 1)
        if self._bits > MAX_SIGNALS:
            cause = f"there are more than {MAX_SIGNALS:,} signals, counting each bit of a vector"
            raise self._words.error(cause, "Export only the table's channels.")
        self.codes.add(code)
        # Verilog starts a name that has punctuation in it, such as lake:GP3, with a backslash.
        for position, bit in enumerate(_bit_names(" ".join(name).removeprefix("\\"), width)):
            self._add_signal(bit, Bit(code, position))

    def _add_signal(self, name: str, bit: Bit) -> None:
        scopes = self._scopes[-1]
        signal = name if self.signals.setdefault(name, bit) == bit else scopes + name
        if self.signals.setdefault(signal, bit) == bit:
            self.declared.append(Declared(scopes, name, signal, bit))
        self._count(len(scopes + name))

    def _count(self, characters: int) -> None:
        self._characters += characters + 1
        if self._characters > MAX_HEADER_CHARACTERS:
            cause = f"the header is over the limit of {MAX_HEADER_CHARACTERS:,} characters"
            raise self._words.error(cause, "Export only the table's channels.")


def _bit_names(name: str, width: int) -> list[str]:
    """The rightmost bit first."""
    found = _RANGE.fullmatch(name)
    if not found or (found[3] is None and width > 1):
        return [name] if width == 1 else [f"{name}[{n}]" for n in range(width)]
    left, right = int(found[2]), int(found[3] or found[2])
    step = 1 if left >= right else -1
    return [f"{found[1]}[{right + n * step}]" for n in range(width)]
