"""From parsed TOML to a checked table, with the section of each game that the file names."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from firmware_host import plugins
from firmware_host.table.checks import problems_of
from firmware_host.table.convert import convert
from firmware_host.table.game_sections import GameOnTable, heading, table_type
from firmware_host.table.problems import Caution, NotInstalled, Problem, dotted
from firmware_host.table.schema import Table
from firmware_host.table.section import fields_of
from firmware_host.table.spelling import find_key, nearest

Document = dict[str, Any]


def read_table(
    document: Document, extra: Iterable[GameOnTable] = (), lenient: bool = False
) -> tuple[Table, list[Caution]]:
    """Raises the first Problem that is more than a Caution."""
    at_hand = {game.name: game for game in extra}
    with suppress(Problem):  # Most files name no installed game, and are read sooner without.
        return _read(document, (plugins.built_in() | at_hand).values(), lenient=False)
    games, broken = plugins.installed()
    known = (games | at_hand).values()
    # A game that cannot be loaded cannot say what its section and segments are called.
    keys = fields_of(table_type(known))
    left_out = [key for key in document if broken and _is_foreign(key, document[key], keys, broken)]
    document = {key: value for key, value in document.items() if key not in left_out}
    while True:
        try:
            table, cautions = _read(document, known, lenient or bool(broken))
        except Problem as problem:
            key = find_key(document, str(problem.at[0])) if lenient and problem.at else None
            if not key or find_key(fields_of(table_type(plugins.built_in().values())), key):
                raise
            left_out.append(key)
            del document[key]
        else:
            cure = "If it belongs to a game, mend or upgrade that game."
            cautions += (Caution((key,), f"{dotted((key,))} is not read", cure) for key in left_out)
            return table, cautions


def _is_foreign(key: str, value: Any, known: Collection[str], broken: Collection[str]) -> bool:
    """Whether this may be the section of a broken game, rather than a misspelling."""
    if find_key(known, key) or not isinstance(value, dict):
        return False
    return bool(find_key(broken, key)) or not nearest(key, known)


def _read(
    document: Document, games: Collection[GameOnTable], lenient: bool
) -> tuple[Table, list[Caution]]:
    """With `lenient`, what no installed game accounts for is only warned of."""
    known = [*fields_of(Table), *map(heading, games)]
    unknown = [key for key in document if not find_key(known, key)]
    in_file = [
        game
        for game in games
        if game.name in plugins.built_in()
        or find_key(document, heading(game))
        or (unknown and nearest(heading(game), unknown))  # To tell a misspelling its name.
    ]
    table: Table = convert(document, table_type(in_file))
    cautions: list[Caution] = []
    for problem in problems_of(table, games):
        if lenient and isinstance(problem, NotInstalled):
            problem = problem.as_caution()
        if not isinstance(problem, Caution):
            raise problem
        cautions.append(problem)
    return table, cautions
