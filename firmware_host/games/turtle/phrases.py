"""What is said and printed for Turtle Splash!'s events."""

from firmware_host.events import Event
from firmware_host.games import Phrase, Setup
from firmware_host.games.turtle.state import (
    SPACES,
    BallAdvanced,
    SwimRingGiven,
    TileFlipped,
    TurtleLanded,
)
from firmware_host.games.words import several

TERMINAL_LINES = {
    "turtle_landed": "{who} lands: {zone}{doubt}, flip {flips}",
    "tile_flipped": "{who} flips the {animal}",
    "ball_advanced": "{who}'s ball on row {row} moves to space {space}",
    "swim_ring_given": "{who} gets a swim ring",
}

_ZONES = {"miss": "Oops, a miss", "edge": "Splash! The edge", "centre": "Splash! The centre"}


def say(setup: Setup, event: Event) -> Phrase | None:
    match event:
        case TurtleLanded(_, zone, sure, flips):
            call = _ZONES[zone] + ("!" if sure else ", I think.")
            return Phrase(f"{call} Flip {several(flips, 'tile')}.")
        case TileFlipped(_, animal):
            return Phrase(f"{animal}!", waits=True)
        case BallAdvanced(space=space):
            return Phrase("That row is done!" if space == SPACES else "Move your ball.", waits=True)
        case SwimRingGiven(player):
            return Phrase(f"{setup.player(player).name} gets a swim ring.")
    return None
