"""Finds the table's sensor nodes on whichever ports they are, and finds them again."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator, Mapping

from firmware_host.inputs import Inbox
from firmware_host.inputs.nodes.link import AWAY_S, Link
from firmware_host.inputs.nodes.ports import (
    SerialPort,
    named_port,
    open_port,
    plugged_in_at,
    similar_ports,
)
from firmware_host.inputs.nodes.protocol import (
    IDLE_MS,
    Announcement,
    LineReader,
    State,
    read_message,
    write_line,
)

_log = logging.getLogger(__name__)

_HELLO = b"\n" + write_line("hello")  # The newline ends whatever noise went before.
_ACK = write_line("ack")
_REPORTS_AN_ACK = 3
"""A Wi-Fi node stops sending after a dozen lines, unless it hears that they are arriving."""
_RETRY_S = 0.25
_QUIET_S = IDLE_MS / 1000 + 0.1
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
    """Opens ports until every node has been found, and gives up those that fall silent.

    It has one timer, which each heartbeat puts off, so healthy nodes cause no other waking.
    """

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

    def _chase(self, address: str, port: SerialPort, connection: "Connection", now: float) -> None:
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


class Connection:
    """Learns who is on a port, and hands its lines to that link. Methods return bytes to send."""

    def __init__(self, links: Mapping[str, Link], now: float) -> None:
        self.name: str | None = None
        """What the node here calls itself, whether or not the table file knows it."""
        self.opened = now
        self.heard = now
        """When the port last gave an intact line."""
        self.deadline = now
        """When to call `prompt`."""
        self._links = links
        self._reader = LineReader()
        self._wants_acks = False
        self._reports = 0

    @property
    def link(self) -> Link | None:
        link = self._links.get(self.name or "")
        return link if link and link.port is self else None

    def prompt(self, now: float) -> bytes:
        """Greet the node, whose reports have stopped or not yet begun."""
        self.deadline = now + _RETRY_S
        return _HELLO

    def receive(self, data: bytes, now: float) -> bytes:
        replies = []
        for word, fields in self._reader.feed(data):
            if (message := read_message(word, fields)) is None:
                continue
            self.heard = now
            if isinstance(message, Announcement):
                self._meet(message)
            if link := self.link:
                before = link.deadline
                replies.append(link.hear(message, now))
                if isinstance(message, State) and link.deadline != before:
                    replies.append(self._reported(now))
        return b"".join(replies)

    def close(self) -> None:
        if link := self.link:
            link.port = None

    def _reported(self, now: float) -> bytes:
        self.deadline = now + _QUIET_S
        self._reports += 1
        return _ACK if self._wants_acks and self._reports % _REPORTS_AN_ACK == 0 else b""

    def _meet(self, node: Announcement) -> None:
        self.close()
        self.name, self._wants_acks = node.name, node.challenge is not None
        # A second board with the same name must not displace one that is working.
        if (link := self._links.get(node.name)) and link.missing:
            link.port = self
