"""Which ways of writing a key or a choice mean the same."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

_SEPARATORS = re.compile(r"[\s_-]")


def lower_case(written: str) -> str:
    """Full-width letters, no-break spaces and separate accents become the usual ones too."""
    return unicodedata.normalize("NFKC", written).lower()


def fold(written: str) -> str:
    """What `Center-Diameter-MM` and `centre_diameter_mm` have in common."""
    letters = _SEPARATORS.sub("", lower_case(written))
    return letters.replace("center", "centre").replace("color", "colour")


def find_key(keys: Iterable[str], wanted: str) -> str | None:
    """How `keys` (a section of a tomlkit document, say) spell `wanted`, if they have it."""
    folded = fold(wanted)
    return next((key for key in keys if fold(key) == folded), None)


def nearest(written: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_letters = {fold(word): word for word in known}
    close = get_close_matches(fold(written)[:100], by_letters, 1, cutoff)
    return by_letters[close[0]] if close else None
