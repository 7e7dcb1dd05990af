"""Splits a VCD file into words, and knows which line it has reached.

A file that is no VCD is refused here, with the way to convert it if people often give that kind.
"""

import io
import os
import re
from collections.abc import Callable, Iterator
from json import detect_encoding
from pathlib import Path
from typing import Any, BinaryIO

from firmware_host.errors import UserError
from firmware_host.table.text import shorten, unreadable

MAX_FILE_BYTES = 2**30
MAX_LINE_CHARACTERS = 2**24
"""Also the limit for one comment."""

_START_BYTES = 2**16
"""Enough to tell what kind of file it is."""
_COMMENT = re.compile(r"(?<!\S)\$comment(?!\S)")
_END = re.compile(r"\$end(?!\S)")
_SAVE_AS_VCD = "Save the recording as Value Change Dump (VCD), from PulseView or the like."
# What sigrok-cli mixes in: `A0: -10.00 V DC` for each analogue sample, and news of the capture.
_SIGROK_ASIDE = re.compile(
    r"FRAME-(BEGIN|END)|META .*|[^$]{1,100}: (-?([0-9]+([.,][0-9]+)?|inf|nan)( .*)?|TRUE|FALSE)"
)
_ARCHIVES = {
    b"PK\x03\x04": (
        "a zip archive, such as a sigrok session",
        "Convert it: sigrok-cli -i FILE.sr -O vcd -o FILE.vcd",
    ),
    b"\x1f\x8b": ("compressed with gzip", "Unpack it with gunzip."),
}
_SAMPLES = re.compile(r'^(?:"?[-+0-9.eE]+"? ?([,;\t]) ?)?"?[01]"?(?: ?([,;\t]) ?"?[01]"?)*,? *$')
_LINES_OF_PREAMBLE = 50
# sigrok-cli spaces a CSV's rows evenly, whatever their times say.
_CHANGES_TO_VCD = (
    """awk -F'{separator}' 'NR=={names}{{print "$timescale 1 us $end"; for(i=2;i<=NF;i++) """
    """print "$var wire 1 c" i, $i, "$end"; print "$enddefinitions $end"}} """
    """NR=={first}{{t=$1}} NR>={first}&&NF>1{{printf "#%.0f\\n", ($1-t)*1e6; """
    """for(i=2;i<=NF;i++) print $i+0 "c" i}}' FILE.csv > FILE.vcd"""
)


class Words:
    """A file's words. A `$comment` comes as two: that keyword, and then all of its text."""

    def __init__(self, path: Path, file: BinaryIO, progress: Callable[[int], None] | None) -> None:
        self.path = path
        self.line = 1
        self.ragged = False
        """The file has ended within a line or a comment."""
        self.doubtful = False
        """The word just given is the file's very end, so it may be only the start of a word."""
        self._file = io.BufferedReader(_Metered(path, file, progress), _START_BYTES)
        self._start = ""
        self._line = ""
        self._line_words: list[str] = []
        self._words = self._split()

    def __iter__(self) -> Iterator[str]:
        return self._words

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, cause: str, cure: str = _SAVE_AS_VCD) -> UserError:
        return UserError(self.place, cause, cure)

    def not_vcd(self, first_word: str) -> UserError:
        """The refusal of a file that does not start as a VCD does."""
        if cure := _csv_cure(self._start):
            return self.error("this is not a VCD file: it is a logic analyser's CSV", cure)
        return self.error(f"this is not a VCD file: it starts with {shorten(first_word)}")

    def skip_aside(self) -> bool:
        """Skip the rest of a line that is no VCD, if it is one of sigrok-cli's. Say if it was."""
        if not _SIGROK_ASIDE.fullmatch(self._line.strip()):
            return False
        self._line_words.clear()
        return True

    def _split(self) -> Iterator[str]:
        lines = self._lines()
        for line in lines:
            column = 0
            while "$comment" in line and (start := _COMMENT.search(line, column)):
                yield from line[column : start.start()].split()
                if not (comment := self._comment(line, start.end(), lines)):
                    self.ragged = True
                    return
                text, line, column = comment
                yield from ("$comment", text)
            self._line = line[column:]
            self._line_words = self._line.split()
            for number, word in enumerate(self._line_words, 1):
                self.doubtful = number == len(self._line_words) and not line[-1].isspace()
                yield word

    def _comment(self, line: str, column: int, lines: Iterator[str]) -> tuple[str, str, int] | None:
        """A comment's text, its last line and where it ends there. None if it never ends."""
        text = io.StringIO()
        while not (end := _END.search(line, column)):
            text.write(line[column:])
            self._limit(text.tell(), "comment")
            if (following := next(lines, None)) is None:
                return None
            line, column = following, 0
        return (text.getvalue() + line[column : end.start()]).strip(), line, end.end()

    def _lines(self) -> Iterator[str]:
        start = self._file.peek()
        for magic, (kind, cure) in _ARCHIVES.items():
            if start.startswith(magic):
                raise self.error(f"this is not a VCD file: it is {kind}", cure)
        encoding = detect_encoding(start)
        self._start = start.decode(encoding, "replace")
        text = io.TextIOWrapper(self._file, encoding, "replace")
        lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), "")
        for self.line, line in enumerate(lines, 1):
            self._limit(len(line), "line")
            self.ragged = not line.endswith("\n") and not line.isspace()
            yield line.rstrip("\0")  # A power cut can leave a file's last block full of zeros.

    def _limit(self, characters: int, what: str) -> None:
        if characters > MAX_LINE_CHARACTERS:
            raise self.error(f"a {what} is over the limit of {MAX_LINE_CHARACTERS:,} characters")


class _Metered(io.RawIOBase):
    """Counts a file's bytes as they are read, since a pipe has no size until then."""

    def __init__(self, path: Path, file: BinaryIO, progress: Callable[[int], None] | None) -> None:
        self._path, self._file, self._progress = path, file, progress
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if max(self._count, os.fstat(self._file.fileno()).st_size) > MAX_FILE_BYTES:
            cause = f"the recording is over the limit of {MAX_FILE_BYTES / 2**30:g} GiB"
            raise UserError(self._path, cause, "Export a shorter time, or fewer channels.")
        try:
            data = self._file.read(len(buffer))
        except OSError as error:
            raise unreadable(self._path, error) from None
        buffer[: len(data)] = data
        self._count += len(data)
        if self._progress:
            self._progress(self._count)
        return len(data)


def _csv_cure(start: str) -> str | None:
    """What to do with text that starts like this, if it is a logic analyser's table of levels."""
    lines = start.splitlines()[:_LINES_OF_PREAMBLE]
    rows = ((number, row) for number, line in enumerate(lines, 1) if (row := _SAMPLES.match(line)))
    first, row = next(rows, (0, None))
    if not row:
        return None
    names = lines[first - 2].lower() if first > 1 else ""
    separator = row[1] or row[2] or ","
    if re.match(r"time ?[\[(]s[\])]", names.lstrip('"')):
        shown = separator.replace("\t", r"\t")
        command = _CHANGES_TO_VCD.format(separator=shown, names=first - 1, first=first)
        return f"sigrok-cli would lose its times, so convert it to VCD with: {command}"
    # sigrok calls every column `logic`, unless it is asked for the channels' names.
    named = names and "logic" + separator not in names and not names.startswith(";")
    options = f"start_line={first - 1}" if named else f"header=false:start_line={first}"
    if "time" in names.partition(separator)[0] or not re.match('"?[01]"?(?![0-9.])', row[0]):
        options += ":column_formats=-,*l"
    if separator != ",":
        options += ":comment_leader=#:column_separator=" + separator.replace("\t", r"\t")
    command = f"sigrok-cli -I 'csv:samplerate=HZ:{options}' -i FILE.csv -O vcd -o FILE.vcd"
    return f"If each row is one sample, convert it, with the samples a second as HZ: {command}"
