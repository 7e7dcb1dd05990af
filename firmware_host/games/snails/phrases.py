"""What is said and printed for Vroom Vroom's events."""

from firmware_host.events import Event, GameStarted
from firmware_host.games import Phrase, Setup
from firmware_host.games.snails.state import (
    TRINKETS,
    DiceCounted,
    RaceState,
    ShellTurned,
    SnailFinished,
    TrinketCollected,
)
from firmware_host.games.words import number, several

TERMINAL_LINES = {
    "dice_counted": "{who}'s dice say {turns}",
    "shell_turned": "{who}'s shell: {turns}",
    "trinket_collected": "{who} collects a {trinket}",
    "snail_finished": "{who} finishes in place {place}",
}

_PLACES = ("first", "second", "third", "fourth")


def say(setup: Setup, state: RaceState, event: Event) -> Phrase | None:
    match event:
        case GameStarted(level="referee", players=players):
            return Phrase(f"Lay out {len(TRINKETS) * players} trinkets.")
        case DiceCounted(turns=turns):
            return Phrase(f"Go {several(turns, 'turn')}." if turns else "No turns this time.")
        case ShellTurned(turns=turns):
            return Phrase(f"{number(turns).capitalize()}.{_advice(turns, state.dice)}")
        case TrinketCollected(trinket=trinket):
            return Phrase(f"A {trinket}!", waits=True)
        case SnailFinished(player, place):
            return Phrase(f"{setup.player(player).name} comes {_PLACES[place - 1]}!", waits=True)
    return None


def _advice(turns: int, dice: int | None) -> str:
    if dice is None or turns < dice:
        return ""
    return " Stop!" if turns == dice else " Too far. Back up."
