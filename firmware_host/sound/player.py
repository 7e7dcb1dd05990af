"""Plays speech on a thread of its own, so that no speaker can hold up the game."""

import threading
from collections.abc import Iterator

from firmware_host.devices.alsa import Playback
from firmware_host.errors import UserError
from firmware_host.events import Speech
from firmware_host.sound.clips import Clips, OnFault
from firmware_host.sound.queue import Cue, SpeechQueue
from firmware_host.sound.samples import RATE, at_volume

_BLOCK = 4096
"""Bytes that are made quieter at a time, so that the first need not wait for the last."""
_GOODBYE_S = 2


class Player:
    def __init__(self, device: str, clips: Clips, on_fault: OnFault) -> None:
        self._device = device
        self._clips = clips
        self._on_fault = on_fault
        self._queue = SpeechQueue()
        self._changed = threading.Condition()
        self._playback: Playback | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)
        self._thread.start()

    def say(self, speech: Speech) -> None:
        with self._changed:
            if self._queue.add(speech) and self._playback:
                self._playback.stop()
            self._changed.notify()

    def close(self) -> None:
        self._closed = True
        self.say(Speech(0, (), cuts=True, volume=0))
        self._thread.join(_GOODBYE_S)

    def _run(self) -> None:
        while cue := self._next():
            try:
                if self._play(cue):
                    self._on_fault("speaker", None)
            except UserError as error:
                self._on_fault("speaker", error)

    def _next(self) -> Cue | None:
        with self._changed:
            self._playback = None
            while not self._closed:
                if cue := self._queue.next():
                    return cue
                self._changed.wait()
        return None

    def _play(self, cue: Cue) -> bool:
        playback = Playback(self._device, RATE)  # It opens the device while the clips are read.
        with self._changed:
            self._playback = playback
            if self._queue.saying is not cue:
                playback.stop()
        return playback.play(_blocks(cue, self._clips))


def _blocks(cue: Cue, clips: Clips) -> Iterator[bytes]:
    for clip in clips.of(cue.phrase):
        for start in range(0, len(clip), _BLOCK):
            yield at_volume(clip[start : start + _BLOCK], cue.volume)
