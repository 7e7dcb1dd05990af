"""Waits for Home Assistant to be listening again, after the broker has been away.

Home Assistant always asks for a clean session, so the broker keeps nothing for it. It tries to
reconnect every 10 s, subscribes, and says `online` on its status topic about 5 s later. That
message is not retained, so we cannot tell whether it has come and gone, and the wait has a limit.
"""

import asyncio
from collections.abc import Callable

from firmware_host.daemon.mqtt.connection import Message
from firmware_host.table.services import Mqtt

_RECONNECT_S = 15.0
_RESTART_S = 120.0
"""For one that has said `offline`, as when it restarts along with the broker. This is a guess."""


class HomeAssistant:
    def __init__(self, settings: Mqtt, on_ready: Callable[[], None]) -> None:
        # Its status topic stays where it is when somebody changes only its discovery prefix.
        prefixes = {"homeassistant", settings.discovery_prefix} if settings.discovery else set()
        self.status_topics = {f"{prefix}/status" for prefix in prefixes}
        self._on_ready = on_ready
        self._stopped = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def awaited(self) -> bool:
        return self._timer is not None

    def expect(self) -> None:
        """Start the wait afresh."""
        if self._timer:
            self._timer.cancel()
        if self.status_topics:
            limit = _RESTART_S if self._stopped else _RECONNECT_S
            self._timer = asyncio.get_running_loop().call_later(limit, self._ready)

    def hear(self, status: Message) -> None:
        if status.retain:
            return  # It may be from before the broker restarted.
        if status.payload == b"offline":
            self._stopped = True
        elif status.payload == b"online":
            self._ready()

    def _ready(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._stopped = None, False
        self._on_ready()
