"""Keeps the volume that people chose, in a file beside the journal."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec import Struct

from firmware_host.daemon.interfaces import Output
from firmware_host.events import Announcement, VolumeSet
from firmware_host.replace import replace_file
from firmware_host.table.sound import Sound, Volume

_log = logging.getLogger(__name__)


class _Choice(Struct):
    volume: Volume
    instead_of: Volume
    """The table file's at the time. A change to the file is the later word."""


class VolumeFile(Output):
    def __init__(self, folder: Path, sound: Sound) -> None:
        self._path = folder / "volume.json"
        self._usual = sound.volume
        self._writer = ThreadPoolExecutor(1, "volume")

    def read(self) -> int | None:
        try:
            choice = msgspec.json.decode(self._path.read_bytes(), type=_Choice)
        except (OSError, msgspec.DecodeError):
            return None
        return choice.volume if choice.instead_of == self._usual else None

    def on_events(self, news: Sequence[Announcement]) -> None:
        for each in news:
            if isinstance(each.event, VolumeSet):
                self._writer.submit(self._write, _Choice(each.event.volume, self._usual))

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, choice: _Choice) -> None:
        try:
            replace_file(self._path, msgspec.json.encode(choice), 0o600)
        except OSError as error:
            _log.warning("%s: the volume could not be kept (%s).", self._path, error.strerror)
