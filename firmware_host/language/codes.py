"""Which languages there are, and how people and browsers name them."""

import re
from pathlib import Path

ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(path.stem for path in Path(__file__).with_name("po").glob("*.po")))


def language_of(tag: str) -> str | None:
    """The language that a tag such as "fr", "FR-ca" or "fr_FR.UTF-8" asks for, if we have it."""
    code = re.split(r"[-_.;]", tag.strip().lower())[0]
    return code if code in LANGUAGES else None


def preferred(tags: str) -> str:
    """The first that we have of a browser's languages, such as "cy, fr-CA, en;q=0.5"."""
    return next(filter(None, map(language_of, tags.split(","))), ENGLISH)
