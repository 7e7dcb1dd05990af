"""What Vroom Vroom adds to the table file's `[race]` section, and what it needs of the table."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from firmware_host.games import Problem, Table
from firmware_host.games.controls import needs_buttons, wants_numbers
from firmware_host.games.snails.state import RAINBOW
from firmware_host.moves import NUMBER_BUTTONS, ROW_BUTTONS
from firmware_host.table.problems import choose_from
from firmware_host.table.schema import Race, Word
from firmware_host.table.text import shorten


class RaceSection(Race, frozen=True):
    dice_faces: Annotated[tuple[Word, ...], Meta(max_length=20)] = ()
    """By default the four colours and two rainbows."""


def dice_problems(race: RaceSection, colours: tuple[str, ...]) -> Iterator[Problem]:
    for index, snail in enumerate(race.snails):
        if snail.colour == RAINBOW:
            cause = "`rainbow` is the dice face that matches every snail"
            yield Problem(
                ("race", "snails", index, "colour"), cause, "Give the snail a plain colour."
            )
    faces = (*colours, RAINBOW)
    for index, face in enumerate(race.dice_faces):
        if face not in faces:
            cause = f"the dice face {shorten(face)} is no snail's colour"
            yield Problem(("race", "dice_faces", index), cause, choose_from(face, faces))
    for colour in colours:
        if race.dice_faces and not {colour, RAINBOW} & set(race.dice_faces):
            cause = f"no dice face lets the {colour} snail move"
            yield Problem(("race", "dice_faces"), cause, f"Add a {colour} face, or a rainbow.")


def control_problems(table: Table) -> Iterator[Problem]:
    """No sensor sees a trinket, so each needs its button. A finish must be seen or flagged."""
    unseen = "" if "flag" in table.panel else _why_a_finish_goes_unseen(table)
    yield from needs_buttons(table, (*ROW_BUTTONS, "flag") if unseen else ROW_BUTTONS, unseen)
    if table.play.dice == "real":
        yield from wants_numbers(table, NUMBER_BUTTONS, "roll of the dice")


def _why_a_finish_goes_unseen(table: Table) -> str:
    """The beam counts only a snail whose shell is seen to roll, and every snail must finish."""
    if not table.race.finish:
        return "there is no finish beam"
    players = table.play.players
    racing = table.colours[: players if isinstance(players, int) else len(players)]
    blind = next((colour for colour in racing if colour not in table.counted_colours), "")
    return blind and f"the finish beam cannot see the {blind} snail, which has no encoder"
