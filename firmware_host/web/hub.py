"""Stands between the daemon and the browsers.

As an output, it only takes notes. Each browser's own task then fetches what is newest,
so a slow one skips states, holds a bounded amount of memory, and delays nobody.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from msgspec import Raw

from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.output import Output
from firmware_host.events import Announcement, Speech, to_json
from firmware_host.inputs import Edge, Input, NodeReport
from firmware_host.lights.palette import Frame
from firmware_host.moves import Action, Pressed
from firmware_host.web.phrases import phrase_view, speech_view
from firmware_host.web.sensor_view import inputs_view
from firmware_host.web.tokens import Role
from firmware_host.web.view import View, live_view

_MOST_EVENTS = 256
_MOST_SPEECH = 8


class Virtual(Protocol):
    def view(self) -> Any: ...
    def act(self, action: dict[str, Any], /) -> None: ...
    def undo(self) -> None: ...
    def close(self) -> None: ...


class NotAllowed(Exception):
    pass


class Viewer:
    def __init__(self, role: Role, language: str) -> None:
        self.role = role
        self.language = language
        self.wants_inputs = False
        self.behind = asyncio.Event()
        self.events: deque[Announcement] = deque(maxlen=_MOST_EVENTS)
        self.speech: deque[Speech] = deque(maxlen=_MOST_SPEECH)
        self.sent: dict[str, Raw] = {}


class Hub(Output):
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.virtual: Virtual | None = None
        self.table: View = {}
        self.viewers: set[Viewer] = set()
        self._edges: Counter[str] = Counter()
        self._parts: dict[str, dict[str, Raw]] = {}
        """The live view, in each language that somebody has asked for since it changed."""
        self._seen: object = None

    def changed(self) -> None:
        self._parts = {}
        for viewer in self.viewers:
            viewer.behind.set()

    @contextmanager
    def joined(self, role: Role, language: str) -> Iterator[Viewer]:
        """Add a viewer. With none, the hub is detached, and costs the daemon nothing."""
        daemon, viewer = self.daemon, Viewer(role, language)
        if not self.viewers:
            daemon.attach(self)
        self.viewers.add(viewer)
        self.changed()
        daemon.wake()  # For a first frame.
        try:
            yield viewer
        finally:
            self.viewers.remove(viewer)
            if not self.viewers:
                daemon.detach(self)

    def view(self, role: Role, language: str) -> View:
        return {"role": role, "table": self.table} | self._live(language)

    def news(self, viewer: Viewer) -> View:
        """The parts that differ from those that this viewer has, and the events since."""
        viewer.behind.clear()
        language = viewer.language
        if language not in self._parts:
            self._parts[language] = _encoded(self._live(language))
        parts = self._parts[language]
        if viewer.wants_inputs:
            inputs = inputs_view(self.daemon.table, self.daemon.snapshot().sensors, self._edges)
            parts = parts | _encoded({"inputs": inputs})
        news: View = {} if viewer.sent else {"role": viewer.role, "table": self.table}
        news |= {name: part for name, part in parts.items() if viewer.sent.get(name) != part}
        viewer.sent = parts
        if viewer.events:
            news["events"] = [each.record() for each in viewer.events]
            news["phrases"] = [phrase_view(each.phrase, language) for each in viewer.events]
            viewer.events.clear()
        if viewer.speech:
            news["speech"] = [speech_view(each, language) for each in viewer.speech]
            viewer.speech.clear()
        return news

    def hear(self, viewer: Viewer, message: dict[str, Any]) -> None:
        """Raises NotAllowed, or msgspec.ValidationError for a message that makes no sense."""
        match message:
            case {"inputs": bool(wanted)}:
                viewer.wants_inputs = wanted
                viewer.behind.set()
            case _ if viewer.role != "play":
                raise NotAllowed("This device may only watch.")
            case {"virtual": dict(gesture)} if self.virtual:
                self.virtual.act(gesture)
            case _:
                self._act(self.daemon.snapshot().game.parse(message))

    def _act(self, action: Action) -> None:
        if self.daemon.table.kiosk.enabled:
            from firmware_host.referee.kiosk import why_refused

            if why := why_refused(self.daemon.table, self.daemon.snapshot().shown, action):
                raise NotAllowed(why)
        if self.virtual and action == Pressed("undo"):
            self.virtual.undo()
        else:
            self.daemon.tap(action)

    def on_wake(self) -> None:
        """Look for a change. An idle table wakes for its nodes' heartbeats, which are none."""
        now = self.daemon.snapshot()
        seen = now.seq, now.state, now.scene, self.daemon.frame
        if seen != self._seen or self.virtual or any(each.wants_inputs for each in self.viewers):
            self._seen = seen
            self.changed()

    def on_events(self, news: Sequence[Announcement]) -> None:
        for viewer in self.viewers:
            viewer.events.extend(news)

    def on_speech(self, speech: Speech) -> None:
        for viewer in self.viewers:
            viewer.speech.append(speech)
            viewer.behind.set()

    def on_input(self, given: Input) -> None:
        if isinstance(given, Edge):
            self._edges[given.pin] += 1
        elif isinstance(given, NodeReport):
            self._edges.update(edge.pin for edge in given.edges)

    def on_frame(self, frame: Frame) -> None:
        """Have frames painted. The latest is read with the rest of the view."""

    def _live(self, language: str) -> View:
        virtual = {"virtual": self.virtual.view()} if self.virtual else {}
        return live_view(self.daemon, language) | virtual


def _encoded(view: View) -> dict[str, Raw]:
    return {name: Raw(to_json(part)) for name, part in view.items()}
