"""Putting phrases together, and putting them into a language."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce

from firmware_host.language.book import PHRASES, Quote, Text

_REORDERING = {"R", "AL", "AN", "RLE", "RLO", "RLI", "LRE", "LRO", "LRI", "FSI"}


def isolated(text: str) -> str:
    """Keep right-to-left text from reordering the words and figures beside it."""
    if text.isascii() or _REORDERING.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    inside = text.replace("\N{POP DIRECTIONAL ISOLATE}", "")
    return f"\N{FIRST STRONG ISOLATE}{inside}\N{POP DIRECTIONAL ISOLATE}"


def worded(text: str, language: str, quote: Quote = isolated) -> str:
    """A `Text` in this language. Plain text, as from a game with no phrasebook, stays as it is."""
    if isinstance(text, Text):
        return text.book.fill(language, text.key, text.values, quote)
    return text


def colour_of(colour: str) -> str:
    """The table's own word for a colour."""
    return PHRASES.word("colour", colour)


def number_of(count: int) -> str:
    """A small number in words."""
    return PHRASES.word("number", count)


class GivenName(str):
    """A player's own name."""

    instead: str
    """Their colour, for a voice that cannot read the name."""


@lru_cache(maxsize=64)
def name_of(name: str, colour: str) -> str:
    """What to call a player. One who gave no name is called after their colour."""
    key = f"name.{colour}"
    usual = PHRASES(key) if key in PHRASES else colour.capitalize()
    if name == usual:
        return usual
    given = GivenName(name)
    given.instead = usual
    return given


def listing(items: Iterable[str], by: str = "comma") -> str:
    """Join one or more things, `by` "comma" or "and"."""
    return _joined(f"list.{by}", items)


def sentences(*parts: str) -> str:
    """Join sentences. The speaker keeps a clip of each, and not of every combination."""
    return _joined("sentences", parts)


def split_sentences(text: str) -> Iterator[str]:
    if isinstance(text, Text) and text.book is PHRASES and text.key == "sentences":
        for part in text.values.values():
            assert isinstance(part, str)
            yield from split_sentences(part)
    else:
        yield text


def _joined(key: str, parts: Iterable[str]) -> str:
    return reduce(lambda first, part: PHRASES(key, first=first, next=part), parts)
