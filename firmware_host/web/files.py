"""The files that the page is made of: its own, and each game's. This reads the disk."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from firmware_host.games import GameType

TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}

_STATIC = Path(__file__).with_name("static")


def every_file(games: Iterable[GameType]) -> dict[str, Path]:
    """Each file by its address. Only these are ever opened, so no request can name a path."""
    files = {f"/{name}": path for name, path in _files_in(_STATIC).items()}
    for game in games:
        files |= {
            f"/games/{quote(game.name, safe='')}/{n}": path for n, path in files_of(game).items()
        }
    return files | {"/": _STATIC / "index.html"}


def files_of(game: GameType) -> dict[str, Path]:
    """The files in a game's `page_folder`, by their names within it."""
    if game.page_folder:
        declarer = next(each for each in game.__mro__ if "page_folder" in vars(each))
        with suppress(OSError, TypeError):  # A class that was made at a prompt has no file.
            return _files_in(Path(inspect.getfile(declarer)).parent / game.page_folder)
    return {}


def _files_in(folder: Path) -> dict[str, Path]:
    found = (path for path in folder.rglob("*") if path.suffix in TYPES and path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in found}
