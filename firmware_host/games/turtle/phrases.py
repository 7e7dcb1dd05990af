"""What is said for Turtle Splash!'s events."""

from collections.abc import Iterator

from firmware_host.events import Event
from firmware_host.games import Phrase, Phrasebook, Setup
from firmware_host.games.turtle.state import (
    ROWS,
    SPACES,
    BallAdvanced,
    SwimRingGiven,
    TileFlipped,
    TurtleLanded,
    TurtleState,
)
from firmware_host.language import number_of, sentences

BOOK = Phrasebook(__file__, captions="caption.")

_MOST_FLIPS = 4


def say(setup: Setup, state: TurtleState, event: Event) -> Phrase | None:
    match event:
        case TurtleLanded(_, zone, sure, flips):
            call = BOOK(f"say.{zone}" if sure else f"say.{zone}_unsure")
            words = sentences(call, *_how_many(setup, flips), *_look_for(setup, state))
            return Phrase(words, effect=None if zone == "miss" else "splash", tune=zone)
        case TileFlipped(_, animal):
            return Phrase(_animal(animal), waits=True)
        case BallAdvanced(_, row, space):
            return Phrase(_ball(row, space), waits=True, tune="beep")
        case SwimRingGiven(player):
            return Phrase(BOOK("say.swim_ring", name=setup.player(player).called))
    return None


def ahead(setup: Setup) -> Iterator[str]:
    yield from BOOK.fixed("say.", "refused.")
    yield from (BOOK("say.flip", count=count) for count in range(1, _MOST_FLIPS + 1))
    yield from (BOOK("say.earns", count=count) for count in range(1, _MOST_FLIPS))
    yield from (_ball(row, space) for row in range(1, ROWS + 1) for space in range(1, SPACES))
    for player in setup.players:
        yield BOOK("say.swim_ring", name=player.called)
        yield from (_animal(animal) for row in player.board or () for animal in row)


def _how_many(setup: Setup, flips: int) -> list[str]:
    """How many tiles to flip. Only a referee knows who holds a swim ring, and so the total."""
    if setup.level == "referee":
        return [BOOK("say.flip", count=flips)]
    return [BOOK("say.earns", count=flips), BOOK("say.ring_reminder")]


def _look_for(setup: Setup, state: TurtleState) -> list[str]:
    """The animals that would move a ball, for a child who cannot see the board."""
    board, balls = setup.player(state.player).board, state.balls[state.player - 1]
    if not board or setup.level == "lights" or len(state.flipped) >= state.flips:
        return []
    wanted = (row[space] for row, space in zip(board, balls, strict=True) if space < SPACES)
    return [BOOK("say.look_for"), *map(_animal, wanted)]


def _animal(animal: str) -> str:
    return BOOK("say.animal", animal=BOOK.word("animal", animal))


def _ball(row: int, space: int) -> str:
    if space == SPACES:
        return BOOK("say.row_done")
    return BOOK("say.move_ball", row=BOOK(f"row.{row}"), number=number_of(space))
