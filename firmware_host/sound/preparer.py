"""Has clips made ahead of need, on a thread of its own."""

import queue
import threading
from collections.abc import Sequence

from firmware_host.sound.clips import Clips

_BATCH = 16
"""Sentences at a time. Piper loads its voice for each batch, and newer work waits for one."""


class Preparer:
    def __init__(self, clips: Clips) -> None:
        self._clips = clips
        self._batches: queue.LifoQueue[Sequence[str] | None] = queue.LifoQueue()
        threading.Thread(target=self._run, name="clips", daemon=True).start()

    def want(self, sentences: Sequence[str]) -> None:
        """These go before whatever was wanted earlier."""
        for start in reversed(range(0, len(sentences), _BATCH)):
            self._batches.put(sentences[start : start + _BATCH])

    def close(self) -> None:
        self._batches.put(None)

    def _run(self) -> None:
        self._clips.prune()
        self._clips.prepare_effects()
        while batch := self._batches.get():
            self._clips.prepare(batch)
