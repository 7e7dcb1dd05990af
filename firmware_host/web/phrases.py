"""The phrases that the page words for itself, and the table's speech as the page is sent it."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from firmware_host.events import Phrase, Speech
from firmware_host.games import GameType, Table
from firmware_host.language import PHRASES, Phrasebook, preferred, worded

_COUNTS = 200
"""The counts whose plural form is listed. Beyond them, every rule repeats each hundred."""


def language_for(table: Table, query: str) -> str:
    """The table's own, or else the first that it knows of those in a request's `?language=`."""
    return table.spoken if table.language else preferred(dict(parse_qsl(query)).get("language", ""))


def phrases_view(games: Iterable[GameType], language: str) -> dict[str, Any]:
    books = {game.name: _book(game.phrasebook, language) for game in games if game.phrasebook}
    return {"language": language, "table": _book(PHRASES, language), "games": books}


def phrase_view(phrase: Phrase | None, language: str) -> dict[str, Any] | None:
    if not phrase:
        return None
    return {"words": worded(phrase.words, language), "waits": phrase.waits, "kind": phrase.kind}


def speech_view(speech: Speech, language: str) -> dict[str, Any]:
    return {"cuts": speech.cuts, "phrases": [phrase_view(it, language) for it in speech.phrases]}


def _book(book: Phrasebook, language: str) -> dict[str, Any]:
    """Each phrase's forms and, where it has several, which of them each count takes."""
    return {
        key: {"forms": forms, "plural": [*map(plural, range(_COUNTS if forms[1:] else 0))]}
        for key, (forms, plural) in book.entries(language).items()
    }
