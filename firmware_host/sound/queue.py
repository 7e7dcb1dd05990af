"""Decides what is said next, and what is cut short. The page's speech.js has the same rules."""

from collections import deque
from typing import NamedTuple

from firmware_host.events import Phrase, Speech

_MOST_WAITING = 6


class Cue(NamedTuple):
    phrase: Phrase
    volume: int


class SpeechQueue:
    def __init__(self) -> None:
        self.saying: Cue | None = None
        self._waiting: deque[Cue] = deque(maxlen=_MOST_WAITING)
        self._held: list[Cue] = []
        """The latest count, which is waiting for an explanation to end."""

    def add(self, speech: Speech) -> bool:
        """Returns whether to stop what is being said."""
        cues = [Cue(phrase, speech.volume) for phrase in speech.phrases if speech.volume]
        pending = filter(None, (self.saying, *self._waiting))
        if speech.is_count and any(cue.phrase.kind == "explanation" for cue in pending):
            self._held = cues
            return False
        self._held = []
        if speech.cuts:
            self.saying = None
            self._waiting.clear()
        self._waiting += cues
        return speech.cuts

    def next(self) -> Cue | None:
        """Move on, now that nothing is being said."""
        if not self._waiting:
            self._waiting += self._held
            self._held = []
        self.saying = self._waiting.popleft() if self._waiting else None
        return self.saying
