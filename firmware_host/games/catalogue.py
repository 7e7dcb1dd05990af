"""The games that can be played."""

from collections.abc import Collection, Iterable
from typing import Self

from firmware_host import plugins
from firmware_host.errors import UserError
from firmware_host.games.game import GameType


class BrokenGame(UserError):
    """A plug-in's own code has failed."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"The game {name}", cause, "Upgrade or remove it, or tell its author.")
        self.name = name

    @classmethod
    def in_method(cls, name: str, method: str, error: BaseException) -> Self:
        return cls(name, f"it failed in `{method}` ({plugins.describe(error)})")


def all_games(extra: Iterable[GameType] = ()) -> dict[str, GameType]:
    """The built-in games, then those of the `tableref.games` entry point, then `extra`."""
    return plugins.installed().games | {game.name: game for game in extra}


def broken_games() -> list[BrokenGame]:
    """Why each installed game that is not in `all_games` could not be loaded."""
    broken = plugins.installed().broken
    return [BrokenGame(name, f"it cannot be loaded ({why})") for name, why in broken.items()]


def find_game(name: str, extra: Collection[GameType] = ()) -> GameType:
    """The game with this name.

    Raises UserError, which is a BrokenGame if the game is installed but cannot be loaded.
    """
    if game := all_games(extra).get(name.lower()):
        return game
    for broken in broken_games():
        if broken.name.lower() == name.lower():
            raise broken
    cure = f"Choose from: {', '.join(all_games(extra))}."
    raise UserError(f"game {name!r}", "no such game", cure)


def players_in_words(game: GameType) -> str:
    """Such as "2, 3 or 4 players"."""
    *fewer, most = sorted(game.player_counts)
    counts = f"{', '.join(map(str, fewer))} or {most}" if fewer else str(most)
    return f"{counts} player{'s' if most > 1 else ''}"


def nearest_count(game: GameType, players: int) -> int:
    """The number of players that a game allows which is nearest to this one."""
    return min(game.player_counts, key=lambda count: abs(count - players))


def title_of(game: GameType) -> str:
    """Its title, which can be translated if its phrasebook has the same one."""
    book = game.phrasebook
    known = book("title", game=game.name) if book and "title" in book else None
    return known if known == game.title else game.title
