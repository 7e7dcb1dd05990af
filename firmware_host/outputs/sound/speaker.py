"""The speaker, as an output.

Plays speech on a thread of its own, so that no speaker can hold up the game.

The speaker, through ALSA's own player. The device is open only while something is played.

Decides what is said next, and what is cut short. The page's speech.js has the same rules.
"""

import asyncio
import tempfile
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from firmware_host import programs
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.output import Output
from firmware_host.errors import UserError
from firmware_host.events import Phrase, Speech
from firmware_host.language import split_sentences
from firmware_host.outputs.sound.clips import Clips, OnFault, Preparer
from firmware_host.outputs.sound.samples import RATE, at_volume
from firmware_host.referee.guard import GuardedGame
from firmware_host.referee.phrases import vocabulary

_BUFFER_US = 200_000
"""aplay fills this before it begins, so it is kept short."""
_CURE = "Plug the speaker in. Or run `aplay -L`, and give its name as `device` under [sound]."


class Playback:
    """One stretch of 16-bit mono sound. Making one, and `play`, raise UserError."""

    def __init__(self, device: str, rate: int) -> None:
        self._command = ["aplay", "-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", str(rate)]
        self._command += [f"--buffer-time={_BUFFER_US}", f"--device={device}"]
        self._process = programs.start(self._command, "sudo apt install alsa-utils")
        self._stopped = False

    def play(self, samples: Iterable[bytes]) -> bool:
        """Wait until it has been heard, or stopped. Returns whether it was heard."""
        process = self._process
        assert process.stdin
        with suppress(BrokenPipeError):
            for block in samples:
                process.stdin.write(block)
                process.stdin.flush()
        _, errors = process.communicate()
        if process.returncode and not self._stopped:
            raise programs.failure(self._command, errors, _CURE)
        return not self._stopped

    def stop(self) -> None:
        """For any thread."""
        self._stopped = True
        self._process.kill()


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


class _Speaker(Output):
    def __init__(self, daemon: Daemon, folder: Path) -> None:
        self._daemon = daemon
        self._faults: dict[str, str | None] = {}
        self._game: GuardedGame | None = None
        self._listed: set[str] = set()
        sound = daemon.table.sound
        clips = Clips(sound, daemon.table.spoken, folder, self._report)
        self._player = Player(sound.device, clips, self._report)
        self._preparer = Preparer(clips)

    def on_speech(self, speech: Speech) -> None:
        self._player.say(speech)
        self._daemon.clock.call_soon(lambda: self._look_ahead(speech))

    def close(self) -> None:
        self._preparer.close()
        self._player.close()

    def _look_ahead(self, speech: Speech) -> None:
        """Have a new game's sentences made, and any that a game says without having listed it."""
        daemon = self._daemon
        if (game := daemon.snapshot().game) is not self._game:
            sentences = vocabulary(daemon.table, game, daemon.games().values())
            self._game, self._listed = game, set(sentences)
            self._preparer.want(sentences)
        said = (part for phrase in speech.phrases for part in split_sentences(phrase.words))
        self._preparer.want([part for part in said if part not in self._listed])

    def _report(self, subject: str, error: UserError | None) -> None:
        message = f"Some sound is missing. {error}" if error else None
        if message != self._faults.get(subject):
            self._faults[subject] = message
            self._daemon.report_fault("sound", subject, message)


@asynccontextmanager
async def drive_speaker(daemon: Daemon) -> AsyncIterator[None]:
    """Its clips are kept beside the journal, if there is one."""
    with ExitStack() as stack:
        if daemon.journal:
            folder = daemon.journal.path.parent
        else:
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
        speaker = _Speaker(daemon, folder / "clips")
        try:
            with daemon.attached(speaker):
                yield
        finally:
            await asyncio.to_thread(speaker.close)
