"""Finds the games: the built-in ones, and those that installed packages offer.

Nothing else imports a game. The table file needs the games, and is read before `Game` or the
referee is known to it, so they are loaded by name, and so is the guard that admits an installed
one. `firmware_host.games.catalogue` is the typed way to them.
"""

import sys
import traceback
from functools import cache
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any, NamedTuple

_BUILT_IN = ("firmware_host.games.turtle:TurtleSplash", "firmware_host.games.snails:VroomVroom")
_LOADER = "firmware_host.referee.guard:load_installed"
DEFAULT_GAME = "turtle"

PLUGIN_ERRORS = (Exception, SystemExit)
"""What a plug-in's code may raise, and the table must outlive."""

_LONGEST_CAUSE = 300


class Installed(NamedTuple):
    games: dict[str, Any]
    """The `Game` classes by name, with the built-in ones first."""
    broken: dict[str, str]
    """Why each of the others cannot be loaded, by the name of its entry point."""


@cache
def built_in() -> dict[str, Any]:
    return {game.name: game for game in map(resolve_name, _BUILT_IN)}


def installed() -> Installed:
    """Load every game, once."""
    return _load(tuple(sys.path))


def describe(error: BaseException) -> str:
    """Say in one line what a plug-in raised, and where."""
    what = traceback.format_exception_only(error)[-1].strip()[:_LONGEST_CAUSE].rstrip(".")
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    for frame, line in frames:
        if _is_a_games(frame.f_globals.get("__name__", "")):
            what += f", at {PurePath(frame.f_code.co_filename).name} line {line}"
            break
    return what.encode(errors="replace").decode()


def _is_a_games(module: str) -> bool:
    built_in = tuple(name.partition(":")[0] for name in _BUILT_IN)
    others = {"firmware_host", *sys.stdlib_module_names}
    return module.startswith(built_in) or module.partition(".")[0] not in others


@cache
def _load(search_path: tuple[str, ...]) -> Installed:
    return Installed(*resolve_name(_LOADER)())
