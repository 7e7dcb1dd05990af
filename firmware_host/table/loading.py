"""Reading a table file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from json import detect_encoding
from pathlib import Path
from typing import TYPE_CHECKING

from firmware_host.bundled import bundled
from firmware_host.errors import UserError
from firmware_host.table.convert import convert
from firmware_host.table.game_sections import GameOnTable
from firmware_host.table.problems import KeyPath, Problem
from firmware_host.table.reading import read_table
from firmware_host.table.schema import Table
from firmware_host.table.services import Web
from firmware_host.table.spelling import find_key
from firmware_host.table.syntax import parse_toml
from firmware_host.table.text import open_to_read, unreadable

if TYPE_CHECKING:
    from firmware_host.table.lines import KeyLines

MAX_BYTES = 256 * 1024

_BEFORE_QUOTES = re.compile(r"""^[^"'\n]+""", re.MULTILINE)
_WEB_SECTION = re.compile(r"^[ \t]*\[ *web *\].*(\n(?![ \t]*\[).*)*", re.MULTILINE | re.IGNORECASE)


class TableFile:
    """A table that has passed its checks, and the text that it came from.

    `games` are any beyond those installed. With `lenient`, a game's section or segment that cannot
    be read is left out with a warning.
    """

    def __init__(
        self, text: str, source: str, games: Iterable[GameOnTable] = (), lenient: bool = False
    ) -> None:
        self.source = source
        self._text = _plain_lines(text)
        try:
            self.table, self._cautions = read_table(parse_toml(self._text, source), games, lenient)
        except Problem as problem:
            raise UserError(self.place(problem.at), problem.cause, problem.cure) from None

    @property
    def warnings(self) -> list[str]:
        return [f"{self.place(each.at)}: {each.cause}. {each.cure}" for each in self._cautions]

    def place(self, at: KeyPath) -> str:
        """The file's name, and the line of a key if the file has it."""
        line = self._lines.find(at)
        return f"{self.source}, line {line}" if line else self.source

    @cached_property
    def _lines(self) -> "KeyLines":
        from firmware_host.table.lines import KeyLines

        return KeyLines(self._text)


def default_table_path() -> Path:
    return bundled("wiring/table.toml")


def load_table(
    path: Path | None = None, games: Iterable[GameOnTable] = (), lenient: bool = False
) -> Table:
    """Read a table file, or the built-in one. The other arguments are `TableFile`'s."""
    path = path or default_table_path()
    return TableFile(read_table_text(path), str(path), games, lenient).table


def parse_table(text: str, source: str = "table file") -> Table:
    return TableFile(text, source).table


def salvage_web(text: str) -> Web:
    """The `[web]` section of a file that is broken elsewhere, or else the default one."""
    section = _WEB_SECTION.search(text)
    for part in (text, section[0] if section else ""):
        with suppress(UserError, Problem):
            document = parse_toml(part, "")
            web: Web = convert(document.get(find_key(document, "web") or "", {}), Web, ("web",))
            return web
    return Web()


def read_table_text(path: Path) -> str:
    """The file's text, with no byte order mark, and `\\n` between lines."""
    with open_to_read(path, "a table file") as file:
        try:
            data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise unreadable(path, error) from None
    if len(data) > MAX_BYTES:
        cause = f"the file is over the limit of {MAX_BYTES // 1024} KiB"
        raise UserError(path, cause, "Is it the right file? A full table takes about 4 KiB.")
    text = _plain_lines(data.decode(detect_encoding(data), errors="replace"))
    cure = "Save the table file as plain text, in UTF-8."
    if "\0" in text or text.startswith("{\\rtf"):
        raise UserError(path, "this is not a plain text file", cure)
    # In a comment, a letter from some older encoding does no harm. In a name it would be a guess.
    for number, line in enumerate(text.split("\n"), 1):
        if "\ufffd" in line.partition("#")[0]:
            raise UserError(f"{path}, line {number}", "a letter is in an unknown encoding", cure)
    return text


def _plain_lines(text: str) -> str:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Text that is copied from a web page is laid out with no-break spaces.
    return _BEFORE_QUOTES.sub(lambda found: found[0].replace("\xa0", " "), text)
