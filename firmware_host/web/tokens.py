"""This table's two secrets, which are kept beside its journal."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from firmware_host.replace import replace_file

Role = Literal["play", "watch"]
_Token = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]

FILE = "tokens.json"


class Tokens(Struct, frozen=True, omit_defaults=True):
    play: _Token
    watch: _Token
    shut_out: tuple[str, ...] = ()
    """The watching token of each pair that was renewed, so that no backup brings one back."""

    def link(self, address: str, role: Role) -> str:
        """Browsers keep a fragment to themselves, so no proxy's log sees the token."""
        return f"{address}#token={getattr(self, role)}"

    def __repr__(self) -> str:
        return "Tokens(...)"


def fresh_tokens(shut_out: tuple[str, ...] = ()) -> Tokens:
    return Tokens(os.urandom(16).hex(), os.urandom(16).hex(), shut_out)


def renewed(old: Tokens | None) -> Tokens:
    """Fresh tokens that are known to be a renewal, even if the old ones cannot be read."""
    return fresh_tokens((*old.shut_out, old.watch) if old else ("unknown",))


def read_tokens(folder: Path) -> Tokens | None:
    """None if there are none, or they are damaged. Raises OSError if they may not be read."""
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Tokens)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def write_tokens(folder: Path, tokens: Tokens) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Under sudo, the service must still be able to read them.
    owner = folder if os.geteuid() == 0 else None
    replace_file(folder / FILE, msgspec.json.encode(tokens), 0o600, like=owner)


class Keyring:
    """A running table's tokens. Call `prepare` and `refresh` off the loop: they use the disk."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.in_memory = fresh_tokens()
        self._read: object = None
        self._reading = threading.Lock()

    def prepare(self) -> bool:
        """Make the file if need be, and say whether there now is one."""
        if self._folder is None:
            return False
        try:
            if not read_tokens(self._folder):
                write_tokens(self._folder, self.in_memory)
        except OSError:
            return False
        return True

    def is_stale(self) -> bool:
        """Whether the file has changed since it was read: `tableref pair --renew` changes it.

        The kernel answers this from its cache, which spares an open page a thread's wake-up.
        """
        return self._stamp() != self._read

    def refresh(self) -> None:
        with self._reading, suppress(OSError):
            stamp = self._stamp()
            if self._folder:
                self.in_memory = read_tokens(self._folder) or self.in_memory
            self._read = stamp

    def _stamp(self) -> object:
        if self._folder:
            with suppress(OSError):
                found = (self._folder / FILE).stat()
                return found.st_ino, found.st_ctime_ns, found.st_size
        return None
