"""All that children and parents see or hear, in their own language. See docs/languages.md."""

from firmware_host.language.book import (
    ENGLISH,
    LANGUAGES,
    PHRASES,
    Phrasebook,
    Text,
    language_of,
    preferred,
)
from firmware_host.language.words import (
    GivenName,
    colour_of,
    isolated,
    listing,
    name_of,
    number_of,
    sentences,
    split_sentences,
    worded,
)

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "PHRASES",
    "GivenName",
    "Phrasebook",
    "Text",
    "colour_of",
    "isolated",
    "language_of",
    "listing",
    "name_of",
    "number_of",
    "preferred",
    "sentences",
    "split_sentences",
    "worded",
]
