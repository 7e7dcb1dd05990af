"""A range of local days, and the part of a journal that it covers."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from firmware_host.journal import dates
from firmware_host.journal.rows import LAST_SEQ

_EPOCH, _DAY = date(1970, 1, 1), timedelta(1)


@dataclass(frozen=True)
class Period:
    """From the start of the `first` day to the end of the `last`. None leaves that end open."""

    first: date | None = None
    last: date | None = None

    def has_day(self, day: date) -> bool:
        return (self.first or day) <= day <= (self.last or day)

    def has(self, wall: float) -> bool:
        return self.has_day(date.fromtimestamp(wall))

    def span(self, path: Path) -> range:
        """Numbers that include every event of these days, and some others that `has` refuses."""
        if not (self.first or self.last):
            return range(1, LAST_SEQ)
        # No time zone is as much as a day away from UTC.
        start = (self.first or date.min) - _EPOCH - _DAY
        end = (self.last or date.max) - _EPOCH + 2 * _DAY
        return dates.span(path, start.total_seconds(), end.total_seconds())
