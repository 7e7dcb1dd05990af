"""What the broker has denied: each part raises a fault, and rests before it is tried again."""

import asyncio
from collections.abc import Callable
from typing import Literal

from firmware_host.daemon.mqtt import cures
from firmware_host.daemon.mqtt.broker import FIRST_RETRY_S, LONGEST_RETRY_S

Part = Literal["discovery", "availability", "event", "state"]
"""A broker may deny one of these and take the others."""


class Denials:
    def __init__(
        self,
        own_topics: str,
        discovery_topics: str,
        on_fault: Callable[[str, str | None], None],
        on_rested: Callable[[], None],
    ) -> None:
        self._reasons: dict[Part, str] = {}
        self.resting: set[Part] = set()
        self._own_topics = own_topics
        self._discovery_topics = discovery_topics
        self._on_fault = on_fault
        self._on_rested = on_rested
        self._rests: dict[Part, float] = {}

    def add(self, part: Part, reason: str) -> None:
        self._reasons[part] = reason
        self.resting.add(part)
        self._rests[part] = min(2 * self._rests.get(part, 0) or FIRST_RETRY_S, LONGEST_RETRY_S)
        asyncio.get_running_loop().call_later(self._rests[part], self._rested, part)
        self._report()

    def remove(self, part: Part) -> None:
        if self._reasons.pop(part, None):
            del self._rests[part]
            self._report()

    def _rested(self, part: Part) -> None:
        self.resting.discard(part)
        self._on_rested()

    def _report(self) -> None:
        own = discovery = None
        for part, reason in self._reasons.items():
            if part == "discovery":
                cause = cures.denied(reason, self._discovery_topics)
                discovery = f"{cause} Without Home Assistant, set discovery = false under [mqtt]."
            elif not own:
                own = f"{cures.denied(reason, self._own_topics)} Events are kept, and will follow."
        self._on_fault("topics", own)
        self._on_fault("discovery", discovery)
