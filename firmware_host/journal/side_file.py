"""A small JSON file beside the journal, which is written off the loop."""

import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from firmware_host.replace import replace_file

T = TypeVar("T")

_log = logging.getLogger(__name__)


class SideFile(Generic[T]):
    """Holds one value of type `kind`. `what` names it in the log, as in "the volume"."""

    def __init__(self, path: Path, kind: type[T], what: str) -> None:
        self._path, self._kind, self._what = path, kind, what
        self._latest: deque[bytes] = deque(maxlen=1)
        self._failing = False
        self._writer = ThreadPoolExecutor(1, path.stem)

    def read(self) -> T | None:
        """None if the file is missing or garbled."""
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=self._kind)
        except (OSError, UnicodeError, msgspec.DecodeError):
            return None

    def write(self, value: T) -> None:
        """Returns at once. Of the values that wait for a slow disk, only the last is written."""
        self._latest.append(msgspec.json.encode(value))
        self._writer.submit(self._write)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self) -> None:
        if not self._latest:
            return
        try:
            replace_file(self._path, self._latest.pop(), 0o600)
        except OSError as error:
            if not self._failing:
                _log.warning(
                    "%s: %s could not be kept (%s).", self._path, self._what, error.strerror
                )
            self._failing = True
        else:
            self._failing = False
