"""Keeps a table connected to its broker, and says why when it cannot."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence

from paho.mqtt.enums import MQTTProtocolVersion

from firmware_host.daemon.mqtt import cures
from firmware_host.daemon.mqtt.connection import (
    HUNG_UP,
    SILENT,
    UNREADABLE,
    Connection,
    Ending,
    Message,
    Receipt,
)
from firmware_host.daemon.mqtt.login import Login

_log = logging.getLogger(__name__)

FIRST_RETRY_S = 1.0
LONGEST_RETRY_S = 15.0
_LONGEST_YIELD_S = 300.0
"""The longest that a table leaves the broker to another of the same name."""
_ANSWER_S = 30.0
_ANSWER_5_S = 3.0
"""Some older brokers, such as amqtt, neither answer MQTT 5 nor hang up."""
_STEADY_S = 10.0
_DROPS_TO_BLAME_NAME = 3
"""Older brokers do not say that another client has taken our place, so it is told by repeats."""

_PROTOCOLS = MQTTProtocolVersion.MQTTv5, MQTTProtocolVersion.MQTTv311, MQTTProtocolVersion.MQTTv31
"""Only under MQTT 5 does a broker say that it has denied a message, so each try starts there."""
_MAY_BE_PROTOCOL = "Unsupported protocol version", HUNG_UP, UNREADABLE, SILENT
_MAY_BE_WILL = "Not authorized", "Topic name invalid", HUNG_UP, UNREADABLE


class Broker:
    def __init__(
        self,
        login: Login,
        will: Message,
        subscriptions: Collection[str],
        *,
        on_change: Callable[[], None],
        on_message: Callable[[Message], None],
        on_fault: Callable[[str, str | None], None],
    ) -> None:
        self.was_away = False
        """Whether the broker may have restarted just before this connection."""
        self._login = login
        self._will = will
        self._subscriptions = subscriptions
        self._on_change = on_change
        self._on_message = on_message
        self._on_fault = on_fault
        self._connection: Connection | None = None
        self._connected: bool | None = None
        self._speaks_5 = False
        self._wait = 0.0
        self._drops = 0
        self._said: str | None = None

    @property
    def connected(self) -> bool | None:
        """None until the first attempt has ended."""
        return self._connected and not (self._connection and self._connection.ended.done())

    async def keep_connected(self) -> None:
        while True:
            connection = await self._connect()
            if connection.accepted.result():
                await self._stay(connection)
            else:
                self._say_away(await self._explain(connection))
                self.was_away, self._drops = True, 0
            self._connected = False
            self._on_change()
            longest = _LONGEST_YIELD_S if self._drops >= _DROPS_TO_BLAME_NAME else LONGEST_RETRY_S
            self._wait = min(2 * self._wait or FIRST_RETRY_S, longest)
            await asyncio.sleep(self._wait)

    async def send(self, messages: Sequence[Message]) -> Receipt:
        return await self._connection.send(messages) if self._connection else Receipt(0)

    def close(self, *, with_will: bool) -> None:
        if self._connection and not (with_will and self.connected):
            self._connection.close()

    async def _connect(self) -> Connection:
        for protocol in _PROTOCOLS:
            connection = await self._open(protocol, self._will)
            if connection.accepted.result() or connection.ended.result() not in _MAY_BE_PROTOCOL:
                break
        return connection

    async def _open(self, protocol: MQTTProtocolVersion, will: Message | None) -> Connection:
        asks_5 = protocol == MQTTProtocolVersion.MQTTv5
        patience_s = _ANSWER_5_S if asks_5 and not self._speaks_5 else _ANSWER_S
        connection = Connection(self._login, protocol, will, self._on_message, patience_s)
        self._connection = connection
        if await connection.accepted:
            self._speaks_5 = asks_5
        return connection

    async def _explain(self, refused: Connection) -> str:
        """A refused will can look like a wrong password or port, so try once without it."""
        ending = refused.ended.result()
        if ending in _MAY_BE_WILL:
            protocol = max(refused.protocol, MQTTProtocolVersion.MQTTv311)
            probe = await self._open(protocol, None)
            probe.close()
            if probe.accepted.result():
                return cures.will_refused(ending, self._will.topic)
        return cures.not_connected(ending)

    async def _stay(self, connection: Connection) -> None:
        """Use a connection until it ends."""
        if not self._drops:
            self._wait = 0.0
        if connection.protocol == MQTTProtocolVersion.MQTTv5:
            self._say(logging.INFO, "connected.")
        else:
            self._say(logging.INFO, "connected. It lacks MQTT 5, so it may deny topics in silence.")
        for topic in self._subscriptions:
            connection.subscribe(topic)
        self._connected = True
        self._on_change()
        # A table of the same name would be back by then, since it waits much as we do.
        await asyncio.wait([connection.ended], timeout=2 * self._wait + _STEADY_S)
        if not connection.ended.done():
            self._wait, self._drops = 0.0, 0
            self._on_fault("name", None)
        self._lost(await connection.ended, connection.ended_on_denial)

    def _lost(self, ending: Ending, on_denial: bool) -> None:
        taken_over = ending == "Session taken over"
        if on_denial and not taken_over:
            self.was_away = False  # The denial has a fault of its own.
            return
        if taken_over:
            self._drops = _DROPS_TO_BLAME_NAME
        elif ending == HUNG_UP:
            self._drops += 1
        else:
            self._drops = 0
        self.was_away = self._drops < _DROPS_TO_BLAME_NAME
        if self.was_away:
            self._say_away("lost." if ending == HUNG_UP else f"lost ({ending}).")
        else:
            self._on_fault("name", cures.SAME_NAME)

    def _say_away(self, why: str) -> None:
        self._say(logging.WARNING, f"{why} Play goes on, and events will follow.")

    def _say(self, level: int, news: str) -> None:
        if news != self._said:
            self._said = news
            _log.log(level, "MQTT broker %s:%d: %s", self._login.host, self._login.port, news)
