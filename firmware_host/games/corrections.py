"""What the games share of an adult's corrections."""

from typing import Annotated

from msgspec import Meta

from firmware_host.moves import Action

Seat = Annotated[int, Meta(ge=1, le=4)]


class Correction(Action, frozen=True):
    """Puts one player's part of the state right, without playing the moves that lead there."""

    player: Seat


class SetFinished(Correction, frozen=True, tag="set_finished"):
    """The player whose turn it is has finished, which a game at `lights` level cannot work out."""


class SetTurn(Correction, frozen=True, tag="set_turn"):
    """Start this player's turn, and drop the one in progress."""
