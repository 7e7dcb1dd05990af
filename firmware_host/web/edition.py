"""Names the page's files as they are now, so that an open page can tell when they have changed."""

import zlib
from collections.abc import Collection
from contextlib import suppress

from firmware_host.games import GameType
from firmware_host.language import PHRASES
from firmware_host.web.files import every_file


def edition_of(games: Collection[GameType]) -> str:
    """A checksum of the page's files and phrases, the games' included. This reads the disk.

    It goes by their contents, since installing the same files again changes their dates.
    """
    files = every_file(games)
    books = {"": PHRASES} | {game.name: game.phrasebook for game in games if game.phrasebook}
    for name, book in books.items():
        files |= {f"{name}:{path.name}": path for path in book.folder.glob("*.po*")}
    checksum = 0
    for name, path in sorted(files.items()):
        with suppress(OSError):  # The page does without a game's file that cannot be read.
            checksum = zlib.crc32(ascii(name).encode() + path.read_bytes(), checksum)
    return f"{checksum:08x}"
