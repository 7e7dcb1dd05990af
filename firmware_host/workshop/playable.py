"""Whether a table's preset game can be played to its end with the controls that it has."""

from collections.abc import Iterator, Sequence

from firmware_host.moves import NUMBER_BUTTONS, ROW_BUTTONS
from firmware_host.table import Table
from firmware_host.table.problems import Caution, Problem

_OR_THE_PAGE = "or set enabled = true under [web]"


def problems_in_play(table: Table) -> Iterator[Problem]:
    """What a table with no page lacks. The page has every button, and shows everything."""
    if table.web.enabled:
        return
    if table.lights.driver == "none":
        cause = "with no lights and no page, the players can see nothing"
        yield Caution(("lights", "driver"), cause, f"Add an LED strip, {_OR_THE_PAGE}.")
    # At `lights` level, `pass` is enough. What somebody else's game needs is unknown.
    if table.play.level == "referee" and table.play.game in ("turtle", "snails"):
        yield from _needs_to_finish(table)
        yield from _wants(table)


def _needs_to_finish(table: Table) -> Iterator[Problem]:
    """No sensor sees a tile or a trinket, so each row needs its button. A race needs a finish."""
    lacking, unseen = _lacking(table, ROW_BUTTONS), None
    if table.play.game == "snails" and "flag" not in table.panel:
        unseen = _why_a_finish_goes_unseen(table)
        lacking += ["flag"] if unseen else []
    if lacking:
        lacks = ["there is no page", f"the panel has no {_either(lacking)} button"]
        lacks += [unseen] if unseen else []
        cause = f"at referee level, no game can be finished: {', and '.join(lacks)}"
        them = "them" if len(lacking) > 1 else "it"
        cure = f'Add {them} under [panel], or set level = "lights", {_OR_THE_PAGE}.'
        yield Problem(("play", "level"), cause, cure)


def _why_a_finish_goes_unseen(table: Table) -> str | None:
    """The beam counts only a snail whose shell is seen to roll, and every snail must finish."""
    if not table.race.finish:
        return "there is no finish beam"
    players = table.play.players
    racing = table.colours[: players if isinstance(players, int) else len(players)]
    seen = {snail.colour for snail in table.race.snails if snail.pins}
    blind = next((colour for colour in racing if colour not in seen), None)
    return blind and f"the finish beam cannot see the {blind} snail, which has no encoder"


def _wants(table: Table) -> Iterator[Caution]:
    if "undo" not in table.panel:
        cause = "with no `undo` button and no page, nothing can be taken back and there is no menu"
        yield Caution(("panel",), cause, f"Add `undo`, {_OR_THE_PAGE}.")
    if table.play.game == "turtle":
        lacking, what = _lacking(table, NUMBER_BUTTONS[:3]), "landing"
    else:
        lacking = _lacking(table, NUMBER_BUTTONS) if table.play.dice == "real" else []
        what = "roll of the dice"
    if lacking:
        cause = f"with no {_either(lacking)} button and no page, not every {what} can be reported"
        yield Caution(("panel",), cause, f"Add the number buttons, {_OR_THE_PAGE}.")


def _lacking(table: Table, buttons: Sequence[str]) -> list[str]:
    return [button for button in buttons if button not in table.panel]


def _either(buttons: Sequence[str]) -> str:
    *others, last = (f"`{button}`" for button in buttons)
    return f"{', '.join(others)} or {last}" if others else last
