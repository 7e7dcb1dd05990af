"""Checks a stored game before it is resumed, and fits it to a table file that has since changed."""

from collections.abc import Callable, Collection, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from firmware_host.errors import UserError
from firmware_host.games import GameType, Setup, find_game
from firmware_host.plugins import PLUGIN_ERRORS, built_in, describe
from firmware_host.referee.guard import make_game, stored_state
from firmware_host.referee.memory import MOST_STEPS, SavedGame, Step
from firmware_host.table import Table


def why_unfit(saved: SavedGame, games: Collection[GameType] = ()) -> str | None:
    """Why play cannot go on from here, if it cannot."""
    setup = saved.setup
    try:
        kind = find_game(setup.game, games)
        state = stored_state(kind, saved.state)
        fits = (
            len(set(setup.colours)) == len(setup.players) in kind.player_counts
            and {state.player, setup.first} <= set(setup.seats)
            and all(-1 <= angle <= 1 for angle in saved.angles.values())
            and make_game(kind, setup).fits(state)
        )
    except (UserError, msgspec.ValidationError) as error:
        return str(error)
    except PLUGIN_ERRORS as error:
        return describe(error)
    return None if fits else "it is out of range"


def is_damaged(saved: SavedGame) -> bool:
    """Whether this shows damage to the journal.

    Only a built-in game can, since it still reads all that it ever stored. Any other may have been
    changed or removed.
    """
    return saved.setup.game in built_in() and bool(why_unfit(saved))


def steps_until(
    saved: SavedGame, steps: Sequence[Step], is_bad: Callable[[SavedGame], object]
) -> tuple[Step, ...]:
    """The latest steps, as far back as the first that would lead to a bad game."""
    setup, good = saved.setup, []
    for step in reversed(steps[-MOST_STEPS:]):
        setup, angles = (
            (step.replaced.setup, step.replaced.angles) if step.replaced else (setup, {})
        )
        if is_bad(SavedGame(setup, step.state, angles)):
            break
        good.append(step)
    return tuple(reversed(good))


def recoloured(
    table: Table, setup: Setup, angles: Mapping[str, float]
) -> tuple[Setup, dict[str, float]]:
    """A game's setup and shell angles, with each shell in the colour that the table gives it now.

    `angles` has the shells that the table had then, so it shows which of them were recoloured.
    """
    shells = table.counted_colours
    gone = [colour for colour in angles if colour not in shells]
    come = [colour for colour in shells if colour not in angles]
    new = dict(zip(gone, come, strict=False))
    angles = {new.get(colour, colour): angle for colour, angle in angles.items()}
    taken = {new[colour] for colour in setup.colours if colour in new}
    kept = {c for c in setup.colours if c in table.colours and c not in (*new, *taken)}
    free = (colour for colour in table.colours if colour not in taken | kept)
    new |= {colour: next(free) for colour in setup.colours if colour not in (*new, *kept)}
    players = tuple(
        replace(player, name=_renamed(player.name, player.colour, colour), colour=colour)
        for player in setup.players
        for colour in [new.get(player.colour, player.colour)]
    )
    faces = tuple(new.get(face, face) for face in setup.dice_faces)
    return replace(setup, players=players, dice_faces=faces), angles


def _renamed(name: str, was: str, colour: str) -> str:
    """A player who gave no name is called after their colour."""
    return colour.capitalize() if name == was.capitalize() else name
