"""Checks a stored game before it is resumed, and fits it to a table file that has since changed."""

from collections.abc import Collection, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from firmware_host.errors import UserError
from firmware_host.games import GameType, Setup, find_game
from firmware_host.referee.memory import MOST_STEPS, Saved, Step
from firmware_host.table import Table


def is_sound(saved: Saved, games: Collection[GameType] = ()) -> bool:
    """Whether play could have led here. A game that has been uninstalled cannot be faulted."""
    try:
        return _fits(saved.setup, saved.state, games) and _are_angles(saved.angles)
    except UserError:
        return True


def sound_steps(
    saved: Saved, steps: Sequence[Step], games: Collection[GameType] = ()
) -> tuple[Step, ...]:
    """The latest steps, as far back as `undo` could use them."""
    setup, sound = saved.setup, []
    for step in reversed(steps[-MOST_STEPS:]):
        if step.replaced:
            setup = step.replaced.setup
        try:
            angles = step.replaced.angles if step.replaced else {}
            if not (_fits(setup, step.state, games) and _are_angles(angles)):
                break
        except UserError:
            if step.replaced:
                break  # There is no going back to a game that has been uninstalled.
        sound.append(step)
    return tuple(reversed(sound))


def recoloured(
    table: Table, setup: Setup, angles: Mapping[str, float]
) -> tuple[Setup, dict[str, float]]:
    """A game's setup and shell angles, with each snail in the colour that the table gives it now.

    `angles` has the shells that the table had then, so it shows which of them were recoloured.
    """
    shells = [snail.colour for snail in table.race.snails if snail.pins]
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


def _fits(setup: Setup, stored: object, games: Collection[GameType]) -> bool:
    game = find_game(setup.game, games)
    try:
        state = msgspec.convert(stored, game.state_type)
    except msgspec.ValidationError:
        return False
    seated = 2 <= len(set(setup.colours)) == len(setup.players) <= 4
    return seated and {state.player, setup.first} <= set(setup.seats) and game(setup).fits(state)


def _are_angles(angles: Mapping[str, float]) -> bool:
    return all(-1 <= angle <= 1 for angle in angles.values())
