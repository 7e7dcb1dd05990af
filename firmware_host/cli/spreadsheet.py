"""Writes CSV that a spreadsheet opens in any script, and in which no text is a formula."""

import csv
import io
import re
from collections.abc import Iterable

from firmware_host.cli.printing import printable

BYTE_ORDER_MARK = "\ufeff"
"""Without it at the start, Excel does not read a file as UTF-8."""

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon. Some pass
# over spaces and quotes, and some take the full-width signs too.
_FORMULA = re.compile(
    r'(?:^|(?<=;))(?=[\s"\u200c\u200d\U000e0020-\U000e007f]*[-=+@\uff0d\uff1d\uff0b\uff20])'
)


def csv_line(cells: Iterable[object]) -> str:
    """One row, with no line ending. Text that could be a formula gets an apostrophe before it."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(_harmless, cells))
    return line.getvalue()


def _harmless(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    return _FORMULA.sub("'", printable(str(cell)))
