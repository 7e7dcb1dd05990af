"""A range of local days, and the part of a journal that it covers."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from firmware_host.daemon.store import dates
from firmware_host.daemon.store.rows import LAST_SEQ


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
        """Numbers that include every event of these days. If the clock has jumped, others too."""
        if not (self.first or self.last):
            return range(1, LAST_SEQ)
        start = datetime.combine(self.first, time.min).timestamp() if self.first else -math.inf
        # Where the clocks go back at midnight, a day's last hour comes twice.
        last_moment = time.max.replace(fold=1)
        end = datetime.combine(self.last, last_moment).timestamp() if self.last else math.inf
        return dates.span(path, start, end)
