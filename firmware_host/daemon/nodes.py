"""Finding the table's sensor nodes, and finding them again."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator

from firmware_host.daemon.interfaces import Inbox
from firmware_host.devices.serial_port import SerialPort, open_port
from firmware_host.devices.serial_search import named_port, plugged_in_at, similar_ports
from firmware_host.nodes.connection import Connection
from firmware_host.nodes.link import AWAY_S, Link

_log = logging.getLogger(__name__)
_SEARCH_S = 0.5
_INTRODUCTION_S = 3.0
"""Time to answer, for a board that resets when its port is opened."""
_SHUN_S = 30.0
"""How long to leave alone a device that turned out to be something else."""


@contextlib.asynccontextmanager
async def connect_nodes(daemon: Inbox) -> AsyncIterator[None]:
    """Feed the daemon with its nodes' inputs. Nodes may come and go at any time."""
    switchboard = _Switchboard(daemon)
    try:
        yield
    finally:
        await switchboard.close()


class _Switchboard:
    """Has one timer, which each heartbeat puts off: healthy nodes cause no other waking."""

    def __init__(self, daemon: Inbox) -> None:
        self._now = daemon.now
        self._nodes = daemon.table.nodes
        session = os.urandom(3).hex()
        self._links = {
            name: Link(daemon.table, name, session, daemon.submit, self._now())
            for name in self._nodes
        }
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._open: dict[str, tuple[SerialPort, Connection]] = {}
        self._shunned: dict[str, tuple[int | None, float]] = {}
        self._said: dict[str, str] = {}
        self._next_search = self._now()
        self._closed = False
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_soon(self._attend)

    async def close(self) -> None:
        self._closed = True
        self._timer.cancel()
        for visit in self._visits.values():
            visit.cancel()
        await asyncio.gather(*self._visits.values(), return_exceptions=True)

    def _attend(self) -> None:
        """Do whatever is due, and sleep until the next thing is."""
        self._timer.cancel()
        if self._closed:
            return
        now = self._now()
        for link in self._links.values():
            link.expire(now)
        deadlines = [link.deadline for link in self._links.values() if link.deadline is not None]
        for address, (port, connection) in self._open.items():
            if now >= connection.deadline:
                self._chase(address, port, connection, now)
            deadlines.append(connection.deadline)
        if missing := [name for name, link in self._links.items() if link.missing]:
            if now >= self._next_search:
                self._next_search = now + _SEARCH_S
                for name in missing:
                    self._search(name)
            deadlines.append(self._next_search)
        if deadlines:
            self._timer = self._loop.call_later(min(deadlines) - now, self._attend)

    def _chase(self, address: str, port: SerialPort, connection: Connection, now: float) -> None:
        """No reports are coming from this port: ask again, or give it up."""
        port.write(connection.prompt(now))
        if address.startswith("socket://") and now - connection.heard > AWAY_S:
            port.end()  # A node that loses power or Wi-Fi does not hang up.
        elif connection.link is None and now - connection.opened > _INTRODUCTION_S:
            found = f"a spare node called {connection.name}" if connection.name else "no node"
            self._say(address, f"found {found}")
            if address not in self._awaited_ports():
                self._shunned[address] = plugged_in_at(address), now + _SHUN_S
                port.end()

    def _awaited_ports(self) -> set[str | None]:
        return {named_port(self._nodes[name]) for name, link in self._links.items() if link.missing}

    def _search(self, name: str) -> None:
        node = self._nodes[name]
        others = [address for address in similar_ports(node) if not self._is_shunned(address)]
        for address in [named_port(node), *others]:
            if address and address not in self._visits:
                self._visits[address] = self._loop.create_task(self._visit(address))

    def _is_shunned(self, address: str) -> bool:
        stamp, until = self._shunned.get(address, (None, 0.0))
        return self._now() < until and stamp == plugged_in_at(address)

    async def _visit(self, address: str) -> None:
        try:
            async with open_port(address) as port:
                await self._converse(address, port)
        except OSError as error:
            self._say(address, error.strerror or str(error))
        finally:
            del self._visits[address]

    async def _converse(self, address: str, port: SerialPort) -> None:
        connection = Connection(self._links, self._now())

        def receive(data: bytes) -> None:
            port.write(connection.receive(data, self._now()))
            if connection.link:
                self._say(address, f"found node {connection.name}")
            self._attend()

        self._open[address] = port, connection
        try:
            port.listen(receive)
            self._attend()
            await port.ended
        finally:
            del self._open[address]
            connection.close()
            self._attend()

    def _say(self, address: str, news: str) -> None:
        """A port is tried twice a second, so only a change is worth a line in the log."""
        if self._said.get(address) != news:
            self._said[address] = news
            _log.info("%s: %s", address, news)
