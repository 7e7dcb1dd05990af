"""The speaker, as an output."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.interfaces import Output
from firmware_host.errors import UserError
from firmware_host.events import Speech
from firmware_host.language import split_sentences
from firmware_host.referee.guard import GuardedGame
from firmware_host.referee.vocabulary import vocabulary
from firmware_host.sound.clips import Clips
from firmware_host.sound.player import Player
from firmware_host.sound.preparer import Preparer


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
