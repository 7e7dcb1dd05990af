"""Whether a game can be played to its end with the controls that a table has."""

from collections.abc import Iterator, Sequence

from firmware_host.games.game import GameType
from firmware_host.table.game_sections import problems_from
from firmware_host.table.problems import Caution, Problem
from firmware_host.table.schema import Table

_OR_THE_PAGE = "or set enabled = true under [web]"


def problems_in_play(table: Table, game: GameType) -> Iterator[Problem]:
    """What a table with no page lacks. The page has every button, and shows everything."""
    if table.web.enabled:
        return
    if table.lights.driver == "none":
        cause = "with no lights and no page, the players can see nothing"
        yield Caution(("lights", "driver"), cause, f"Add LEDs, {_OR_THE_PAGE}.")
    if table.play.level != "referee":
        return  # At `lights` level, `pass` is enough.
    if "undo" not in table.panel:
        cause = "with no `undo` button and no page, nothing can be taken back"
        cause += "" if table.has_one_switch else " and there is no menu"
        yield Caution(("panel",), cause, f"Add `undo`, {_OR_THE_PAGE}.")
    yield from problems_from(game, "check_controls", table)


def needs_buttons(table: Table, buttons: Sequence[str], also: str = "") -> Iterator[Problem]:
    """Refuse a table that lacks any of these, without which no game can be finished."""
    if lacking := [button for button in buttons if button not in table.panel]:
        lacks = ["there is no page", f"the panel has no {_either(lacking)} button", also]
        cause = f"at referee level, no game can be finished: {', and '.join(filter(None, lacks))}"
        them = "them" if len(lacking) > 1 else "it"
        cure = f'Add {them} under [panel], or set level = "lights", {_OR_THE_PAGE}.'
        yield Problem(("play", "level"), cause, cure)


def wants_numbers(table: Table, buttons: Sequence[str], what: str) -> Iterator[Caution]:
    """Warn of a table that lacks any of the number buttons with which `what` is reported."""
    lacking = [button for button in buttons if button not in table.panel]
    if lacking and not table.picks_numbers:
        cause = f"with no {_either(lacking)} button and no page, not every {what} can be reported"
        yield Caution(("panel",), cause, f"Add the number buttons, {_OR_THE_PAGE}.")


def _either(buttons: Sequence[str]) -> str:
    *others, last = (f"`{button}`" for button in buttons)
    return f"{', '.join(others)} or {last}" if others else last
