"""Keeps the volume that people chose, in a file beside the journal."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from firmware_host.daemon.output import Output
from firmware_host.events import Announcement, VolumeSet
from firmware_host.journal.side_file import SideFile
from firmware_host.table.schema import Sound, Volume


class _Choice(Struct):
    volume: Volume
    instead_of: Volume
    """The table file's at the time. A change to the file is the later word."""


class VolumeFile(Output):
    def __init__(self, folder: Path, sound: Sound) -> None:
        self._file = SideFile(folder / "volume.json", _Choice, "the volume")
        self._usual = sound.volume

    def read(self) -> int | None:
        choice = self._file.read()
        return choice.volume if choice and choice.instead_of == self._usual else None

    def on_events(self, news: Sequence[Announcement]) -> None:
        for each in news:
            if isinstance(each.event, VolumeSet):
                self._file.write(_Choice(each.event.volume, self._usual))

    def close(self) -> None:
        self._file.close()
