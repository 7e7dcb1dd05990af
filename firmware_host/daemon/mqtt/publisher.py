"""Sends what the broker lacks, in order, and rests when it lacks nothing."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from msgspec.json import encode

from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.interfaces import Output
from firmware_host.daemon.journal import Journal
from firmware_host.daemon.mqtt import bookmark
from firmware_host.daemon.mqtt.backlog import Backlog
from firmware_host.daemon.mqtt.bookmark import Bookmark
from firmware_host.daemon.mqtt.broker import Broker, Message
from firmware_host.daemon.mqtt.discovery import configs
from firmware_host.daemon.mqtt.state import summary
from firmware_host.daemon.mqtt.topics import Topics
from firmware_host.events import Announcement
from firmware_host.table.services import Mqtt

_BOOKMARK_S = 5.0
"""A crash repeats the events of this long. Any shorter, and the card would be written more."""
_GOODBYE_S = 5.0


class Publisher(Output):
    def __init__(self, daemon: Daemon, settings: Mqtt, simulated: bool) -> None:
        self._daemon = daemon
        self._journal: Path | None = None
        """None until it can be read, so that its bookmark is left alone meanwhile."""
        self._mark = Bookmark(0)
        self._backlog = Backlog(None, 0, daemon.seq)
        if daemon.journal and daemon.journal.was_read:
            self._follow(daemon.journal, daemon.journal.last_run.seq, daemon.seq)

        topics = self._topics = Topics(settings.prefix, daemon.table.name, simulated)
        self._offline = Message(topics.availability, b"offline", retain=True)
        self._greeting = [Message(topics.availability, b"online", retain=True)]
        if settings.discovery:
            daemon.games()  # Loads the games of other packages, and so their events.
            name = daemon.table.name + " (simulated)" * simulated
            found = configs(topics, settings.discovery_prefix, name)
            self._greeting[:0] = [Message(at, encode(found[at]), retain=True) for at in found]

        self._greeted = self._stopping = False
        self._stated: int | None = None
        self._news, self._moved = asyncio.Event(), asyncio.Event()
        self._broker = Broker(settings, topics.identity, self._offline, self._link_changed)

    async def __aenter__(self) -> None:
        self._daemon.attach(self)
        await self._save_mark()  # Or a first run that never met its broker would be forgotten.
        self._sending = asyncio.create_task(self._send_until_stopped())
        self._marking = asyncio.create_task(self._keep_mark())
        # A bug must reach the loop's handler, not lie unseen in the task.
        self._sending.add_done_callback(lambda task: task.cancelled() or task.result())

    async def __aexit__(self, *_: object) -> None:
        self._stopping = True
        self._news.set()
        if self._broker.connected is not False:
            await asyncio.wait([self._sending], timeout=_GOODBYE_S)
        self._broker.close(with_will=not self._sending.done())
        self._sending.cancel()
        self._moved.set()
        await self._marking
        await self._save_mark()

    def _follow(self, journal: Journal, before: int, last: int) -> None:
        """Go on from the bookmark. The journal's events up to `before` are from earlier runs."""
        self._journal = journal.path
        self._mark = bookmark.load(journal.path, before)
        self._backlog = Backlog(journal.path, self._mark.seq, last, journal.suspect)

    def on_saved(self, news: Sequence[Announcement]) -> None:
        journal = self._daemon.journal
        if journal and not self._journal and news[0].saved:
            self._follow(journal, journal.shift, news[0].seq - 1)
        self._backlog.add([each.record() for each in news])
        self._news.set()

    def _link_changed(self) -> None:
        # A broker that has restarted may have lost all that it retained.
        self._greeted, self._stated = False, None
        self._news.set()

    async def _send_until_stopped(self) -> None:
        while not self._stopping or self._broker.connected is None:
            await self._news.wait()
            self._news.clear()
            while self._broker.connected and await self._send_next():
                pass
        if self._broker.connected:
            await self._broker.send([self._offline])

    async def _send_next(self) -> bool:
        daemon, backlog = self._daemon, self._backlog
        if not self._greeted:
            self._greeted = True
            await self._broker.send(self._greeting)
        elif records := await backlog.batch():
            await self._broker.send(Message(self._topics.event, encode(each)) for each in records)
            backlog.acknowledge(records)
            if saved := [each for each in records if each.get("saved", True)]:
                self._mark = Bookmark.at(saved[-1])
                self._moved.set()
        # The referee may be ahead of the journal. If so, more events are on their way.
        elif self._stated != backlog.sent == daemon.seq:
            self._stated = backlog.sent
            state = encode(summary(daemon.table.name, daemon.snapshot(), daemon.seq))
            await self._broker.send([Message(self._topics.state, state, retain=True)])
        else:
            return False
        return True

    async def _keep_mark(self) -> None:
        """Ends with the sending, and is never cancelled: two threads must not write at once."""
        while await self._moved.wait():
            ended, _ = await asyncio.wait([self._sending], timeout=_BOOKMARK_S)
            if ended:
                return
            self._moved.clear()
            await self._save_mark()

    async def _save_mark(self) -> None:
        if self._journal:
            await asyncio.to_thread(bookmark.save, self._journal, self._mark)
