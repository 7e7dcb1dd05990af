"""What is said for the table's own events, unless the game has a phrase of its own."""

from firmware_host.events import (
    Event,
    GameOver,
    GameStarted,
    MoveRefused,
    MoveUndone,
    Phrase,
    ShellsZeroed,
    TurnStarted,
)
from firmware_host.games import Setup


def say(setup: Setup, event: Event) -> Phrase | None:
    match event:
        case GameStarted():
            return Phrase("Let's play!")
        case TurnStarted(player):
            return Phrase(f"{setup.player(player).name}, your turn.")
        case GameOver([winner, *_]):
            return Phrase(f"{setup.player(winner).name} wins! Well played, everyone.", waits=True)
        case GameOver():
            return Phrase("Well played!", waits=True)
        case MoveUndone(player):
            return Phrase(f"Taken back. It is {setup.player(player).name}'s turn.")
        case MoveRefused(message=message):
            return Phrase(message)
        case ShellsZeroed():
            return Phrase("Lined up.")
    return None
