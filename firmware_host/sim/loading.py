"""Loads a game's virtual pieces and simulated players, which it names but does not import."""

from pkgutil import resolve_name
from typing import Any

from firmware_host.games import GameType
from firmware_host.games.catalogue import BrokenGame
from firmware_host.plugins import PLUGIN_ERRORS


def load_class(game: GameType, attribute: str) -> Any:
    """The class that an attribute of the game names, or None. Raises BrokenGame."""
    try:
        name = getattr(game, attribute)
        return resolve_name(name) if name else None
    except PLUGIN_ERRORS as error:
        raise BrokenGame.in_method(game.name, attribute, error) from error
