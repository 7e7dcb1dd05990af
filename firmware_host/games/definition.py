"""Checks a game's class once, as it is loaded, so that the table can rely on what it declares."""

from collections.abc import Collection, Iterator, Mapping
from inspect import isabstract

import msgspec

from firmware_host.games.game import GameState, GameType
from firmware_host.games.table_actions import action_type
from firmware_host.language import LANGUAGES, Phrasebook
from firmware_host.moves import Action
from firmware_host.table.game_sections import attribute, heading, table_type
from firmware_host.table.schema import SEGMENTS, Table
from firmware_host.table.section import Section, fields_of, is_storable


def check_definition(game: GameType, others: Collection[GameType]) -> None:
    """Raise TypeError, with the first thing that is wrong."""
    for mistake in _mistakes(game, others):
        raise TypeError(mistake)
    if book := game.phrasebook:
        for language in LANGUAGES:
            book.entries(language)  # It raises if a file cannot be read.
    hash(game.colour)  # Each of these raises TypeError by itself.
    msgspec.json.Decoder(game.state_type)
    msgspec.json.Decoder(action_type(tuple(game.actions)))
    msgspec.json.Decoder(table_type([game]))


def _mistakes(game: GameType, others: Collection[GameType]) -> Iterator[str]:
    if not isinstance(game, type) or isabstract(game):
        yield "a game must be a class with `start`, `play` and `show`"
    for name in ("name", "title"):
        if not isinstance(getattr(game, name, None), str):
            yield f"`{name}` must be text"
    if not 0 < len(game.name) <= 40 or game.name != game.name.lower():
        yield "`name` must be in lower case, and of up to 40 letters"
    if any(other.name == game.name for other in others):
        yield f"another game is called {game.name}"
    if not issubclass(getattr(game, "state_type", object), GameState):
        yield "`state_type` must extend GameState"
    if not game.player_counts or not set(game.player_counts) <= {1, 2, 3, 4}:
        yield "`player_counts` must be numbers from 1 to 4"
    if not set(game.shared_sensors or ()) <= {"lake", "shells"}:
        yield '`shared_sensors` may hold only "lake" and "shells"'
    if not all(issubclass(action, Action) for action in game.actions):
        yield "each of `actions` must extend Action"
    yield from _words_mistakes(game)
    if game.section_type:
        yield from _section_mistakes(game, game.section_type, others)


def _words_mistakes(game: GameType) -> Iterator[str]:
    for attribute_name, kind in (("own_segments", int), ("terminal_lines", str)):
        given = getattr(game, attribute_name)
        if not isinstance(given, Mapping) or not all(isinstance(it, kind) for it in given.values()):
            yield f"`{attribute_name}` must be a dict of {kind.__name__}"
    if not isinstance(game.phrasebook, Phrasebook | None):
        yield "`phrasebook` must be a Phrasebook"
    for name in game.own_segments:
        if name in SEGMENTS or name != name.lower():
            yield f"the segment `{name}` needs a name of its own, in lower case"
    for name in ("page_folder", "virtual_pieces", "simulated_players", "section_name"):
        if not isinstance(getattr(game, name), str | None):
            yield f"`{name}` must be text"


def _section_mistakes(
    game: GameType, kind: type[Section], others: Collection[GameType]
) -> Iterator[str]:
    if not issubclass(kind, Section):
        yield "`section_type` must extend Section"
    for key, field in fields_of(kind).items():
        if field.default is not msgspec.NODEFAULT and not is_storable(field.default, field.type):
            yield f"the default of `{key}` must be of its type, and fit in JSON"
    ours = fields_of(Table).get(heading(game))
    extends = ours is not None and ours.type in kind.__mro__
    rivals = (other for other in others if other.section_type not in (None, kind))
    taken = any(attribute(other) == attribute(game) for other in rivals)
    if taken or (hasattr(Table, attribute(game)) and not extends):
        yield f"the section [{heading(game)}] is taken, so set `section_name`"
