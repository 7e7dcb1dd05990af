"""Whether a game can be won without the page, and a kiosk's games played at its level."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from firmware_host import plugins
from firmware_host.table.game_sections import GameOnTable, default_section, heading, problems_from
from firmware_host.table.problems import Caution, NotInstalled, Problem, choose_from
from firmware_host.table.schema import Play, Table
from firmware_host.table.section import fields_of
from firmware_host.table.services import Web
from firmware_host.table.text import shorten


def why_nobody_wins(table: Table, game: GameOnTable, players: int) -> str | None:
    """Why the panel and sensors alone cannot finish this game at `referee` level, if they cannot.

    A game that fails to answer gets the benefit of the doubt.
    """
    play = replace(table.play, game=game.name, level="referee", players=players)
    alone = replace(table, play=play, web=Web(enabled=False))
    problems = problems_from(game, "check_controls", alone)
    return next((each.cause for each in problems if not isinstance(each, Caution)), None)


def kiosk_problems(table: Table, games: Collection[GameOnTable]) -> Iterator[Problem]:
    by_name = {game.name: game for game in games}
    yield from _games(table, by_name)
    yield from _overruled(table)
    if table.kiosk.level == "referee":
        for name in table.kiosk.games or (table.preset.game,):
            if name in by_name:
                yield from _winnable(table, by_name[name])
            elif not table.kiosk.games and (game := plugins.installed().games.get(name)):
                yield from _winnable(table, game)


def _games(table: Table, games: dict[str, GameOnTable]) -> Iterator[Problem]:
    for index, name in enumerate(table.kiosk.games):
        at, game = ("kiosk", "games", index), games.get(name)
        if not game:
            cause = f"there is no game called {shorten(name)}"
            yield NotInstalled(at, cause, choose_from(name, games))
        elif _lacks_section(table, game):
            cause = f"{game.title} needs a [{heading(game)}] section"
            yield Problem(at, cause, "Add that section, or take the game out of `games`.")


def _lacks_section(table: Table, game: GameOnTable) -> bool:
    in_file = heading(game) in fields_of(type(table))
    return bool(game.section_type and not in_file and not default_section(game.section_type))


def _overruled(table: Table) -> Iterator[Caution]:
    for key in ("game", "level"):
        written, used = getattr(table.play, key), getattr(table.preset, key)
        if written not in (used, getattr(Play(), key)):
            cause = f"`play.{key}` is {written}, which the kiosk does not allow, so {used} is used"
            yield Caution(("play", key), cause, f'Under [play], set {key} = "{used}".')


def _winnable(table: Table, game: GameOnTable) -> Iterator[Problem]:
    """The preset must suit its own players. For another game, any number of players will do."""
    counts = sorted(game.player_counts, key=lambda count: abs(count - table.play.player_count))
    counts = counts[:1] if game.name == table.preset.game else counts
    reasons = [why_nobody_wins(table, game, count) for count in counts]
    if not all(reasons):
        return
    at, lights = ("kiosk", "level"), 'set level = "lights" under [kiosk]'
    if table.web.enabled:
        cause = f"at referee level, {game.title} cannot be won with the panel alone"
        yield Caution(at, cause, f"Give visitors a screen that shows the page, or {lights}.")
    else:
        cure = f"Add what the table lacks, or {lights}."
        yield Problem(at, f"in {game.title} {reasons[0]}", cure)
