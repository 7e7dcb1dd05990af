"""Whether a table's preset game can be played to its end with the controls that it has."""

from collections.abc import Iterator

from firmware_host.games import GameType
from firmware_host.games.catalogue import BrokenGame
from firmware_host.games.controls import OR_THE_PAGE
from firmware_host.plugins import PLUGIN_ERRORS
from firmware_host.table import Table
from firmware_host.table.problems import Caution, Problem


def problems_in_play(table: Table, game: GameType) -> Iterator[Problem]:
    """What a table with no page lacks. The page has every button, and shows everything."""
    if table.web.enabled:
        return
    if table.lights.driver == "none":
        cause = "with no lights and no page, the players can see nothing"
        yield Caution(("lights", "driver"), cause, f"Add LEDs, {OR_THE_PAGE}.")
    if table.play.level != "referee":
        return  # At `lights` level, `pass` is enough.
    if "undo" not in table.panel:
        cause = "with no `undo` button and no page, nothing can be taken back"
        cause += "" if table.has_one_switch else " and there is no menu"
        yield Caution(("panel",), cause, f"Add `undo`, {OR_THE_PAGE}.")
    try:
        yield from game.check_controls(table)
    except PLUGIN_ERRORS as error:
        raise BrokenGame.in_method(game.name, "check_controls", error) from None
