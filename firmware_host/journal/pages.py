"""Finds rows in a damaged SQLite file, page by page.

SQLite reaches rows through its header, its schema and each table's root, so one bad sector there
hides everything. Its own recovery extension is not part of Python. The layout is at
https://sqlite.org/fileformat2.html#b_tree_pages.
"""

import io
import itertools
import re
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from firmware_host.journal.file import PAGE, size

_LEAF, _INTERIOR = 13, 5
_MOST_ON_A_PAGE, _LEAST_ON_A_PAGE = PAGE - 35, (PAGE - 12) * 32 // 255 - 23
_LONGEST_ROW = 2**22
_FIXED_SIZES = 0, 1, 2, 3, 4, 6, 8, 8, 0, 0
_RECORD = re.compile(rb"[\x03-\x0c](?=\x00)")
"""How each of our rows begins: a short header, then a null in place of the key."""

Pages = Callable[[int], bytes]


def find_rows(path: Path, logged: Mapping[int, bytes]) -> Iterator[tuple[Any, ...]]:
    """Each row's columns, of whichever table, in no order and unchecked. Text comes as bytes."""
    length = size(path) or 0
    with path.open("rb") if length else io.BytesIO() as file:

        def page(number: int) -> bytes:
            file.seek(max(0, number - 1) * PAGE)
            return logged.get(number) or file.read(PAGE).ljust(PAGE, b"\0")

        for number in sorted({*range(1, -(-length // PAGE) + 1), *logged} - {1}):
            data = page(number)
            for at in _cells(data):
                with suppress(ValueError, IndexError, struct.error):
                    yield _row(data, at, page)


def _cells(page: bytes) -> Iterator[int]:
    """Where rows may begin. On a page that has lost its header, they are sought by their look."""
    if page[0] == _LEAF:
        count = min(int.from_bytes(page[3:5]), (PAGE - 8) // 2)
        yield from struct.unpack_from(f">{count}H", page, 8)
    elif page[0] != _INTERIOR:
        for found in _RECORD.finditer(page):
            yield from range(max(0, found.start() - 8), found.start() - 1)


def _row(page: bytes, at: int, pages: Pages) -> tuple[Any, ...]:
    length, at = _varint(page, at)
    key, at = _varint(page, at)
    kinds, header_end, cursor = [], at + page[at], at + 1
    while cursor < header_end:
        kind, cursor = _varint(page, cursor)
        kinds.append(kind)
    sizes = [(kind - 12) // 2 if kind >= 12 else _FIXED_SIZES[kind] for kind in kinds]
    if not length == page[at] + sum(sizes) < _LONGEST_ROW:
        raise ValueError("no row begins here")
    payload = _payload(page, at, length, pages)
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=page[at]))
    values = [_value(kind, payload[slice(*span)]) for kind, span in zip(kinds, bounds, strict=True)]
    return key, *values[1:]


def _payload(page: bytes, at: int, length: int, pages: Pages) -> bytes:
    """A long row goes on in a chain of other pages."""
    if length <= _MOST_ON_A_PAGE:
        return page[at : at + length]
    here = _LEAST_ON_A_PAGE + (length - _LEAST_ON_A_PAGE) % (PAGE - 4)
    here = here if here <= _MOST_ON_A_PAGE else _LEAST_ON_A_PAGE
    payload, link = page[at : at + here], page[at + here : at + here + 4]
    while len(payload) < length:
        more = pages(int.from_bytes(link))
        payload, link = payload + more[4:], more[:4]
    return payload


def _value(kind: int, data: bytes) -> object:
    if kind >= 12:
        return data
    if kind == 7:
        return struct.unpack(">d", data)[0]
    return {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(data, signed=True))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number here, and where the next thing begins. None of ours needs the ninth byte."""
    number = 0
    for end, byte in enumerate(data[at : at + 8], at + 1):
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            return number, end
    raise ValueError("no number begins here")
