"""Whole games, played by simulated players."""

from collections.abc import Callable, Generator

from firmware_host.errors import UserError
from firmware_host.games import GameType, all_games
from firmware_host.games.catalogue import BrokenGame
from firmware_host.referee.guard import FAILED, UNUSABLE, blamed, load_class
from firmware_host.referee.setup import same_again
from firmware_host.sim.players import Players
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

_CHEERING_S = 4.0


def players_of(game: GameType) -> type[Players]:
    """Raises UserError if the game brings no simulated players."""
    players: type[Players] | None = load_class(game, "simulated_players")
    if players is None:
        known = ", ".join(name for name, each in all_games().items() if each.simulated_players)
        cause = f"the simulated players cannot play {game.name}"
        raise UserError("--autoplay", cause, f"They know {known}.")
    return players


def play_again(world: World) -> None:
    """Ask on the page for the same game, with the same players and house rules."""
    daemon = world.daemon
    daemon.tap(same_again(daemon.snapshot().setup))


def autoplay(
    world: World, games: int, ended: Callable[[Players], None] = lambda players: None
) -> Script:
    """Finish the game in progress, then start it again on the page, until `games` are done."""
    world.automatic = True
    try:
        yield from _play(world, games, ended)
    finally:
        world.automatic = False
        world.daemon.wake()  # So that the virtual table takes the pieces back.


def _play(world: World, games: int, ended: Callable[[Players], None]) -> Script:
    yield 0.5  # Nodes take a moment to report.
    for number in range(games):
        if number:
            play_again(world)
            yield 0.5
        players = yield from _play_one(world)
        yield _CHEERING_S
        ended(players)
        world.lake.clear()


def _play_one(world: World) -> Generator[float, None, Players]:
    """Play the game to its end. Raises UserError if it fails, since then it may have none."""
    game = world.daemon.snapshot().game.kind
    kind = players_of(game)
    with blamed(game.name, "simulated_players"):
        players = kind(world)
        while not players.over and not _has_failed(world, game):
            yield from players.turn()
    if not players.over:
        raise BrokenGame(game.name, "it has failed, so the simulated players have stopped")
    return players


def _has_failed(world: World, game: GameType) -> bool:
    now = world.daemon.snapshot()
    return now.has_fault(FAILED, game.name) or now.has_fault(UNUSABLE, game.name)
