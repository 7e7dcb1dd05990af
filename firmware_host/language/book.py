"""Phrases by key, from gettext files.

Which languages there are, and how people and browsers name them.
"""

import gettext
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polib

ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(path.stem for path in Path(__file__).with_name("po").glob("*.po")))


def language_of(tag: str) -> str | None:
    """The language that a tag such as "fr", "FR-ca" or "fr_FR.UTF-8" asks for, if we have it."""
    code = re.split(r"[-_.;]", tag.strip().lower())[0]
    return code if code in LANGUAGES else None


def preferred(tags: str) -> str:
    """The first that we have of a browser's languages, such as "cy, fr-CA, en;q=0.5"."""
    return next(filter(None, map(language_of, tags.split(","))), ENGLISH)


PLACEHOLDER = re.compile(r"\{(\w+)\}")

Quote = Callable[[str], str]
"""Prepares people's own text, such as a name, for the place where it will be shown or said."""


class Text(str):
    """A phrase with its values filled in. It is the English, and can be had in any language."""

    book: "Phrasebook"
    key: str
    values: Mapping[str, object]


class Entry(NamedTuple):
    forms: tuple[str, ...]
    """One or, for a phrase with a count, each of its language's plural forms."""
    plural: Callable[[int], int]
    """The form for a count."""


class Phrasebook:
    """The `po` folder beside a module: `en.pot`, and a file such as `fr.po` for each language.

    A phrase's key is its `msgctxt`. One that a language lacks is given in English.
    """

    def __init__(self, module_file: str) -> None:
        self.folder = Path(module_file).with_name("po")

    def __call__(self, key: str, /, **values: object) -> Text:
        """The phrase with this key, filled in with these values. Raises KeyError.

        `count` chooses the plural form, and gives `{number}` in words.
        """
        if isinstance(count := values.get("count"), int):
            values["number"] = PHRASES.word("number", count)
        text = Text(_as_template(self._form(ENGLISH, key, count)) % values)
        text.book, text.key, text.values = self, key, values
        return text

    def __contains__(self, key: str) -> bool:
        return key in self.entries(ENGLISH)

    def word(self, kind: str, value: object) -> str:
        """The phrase `kind.value`, such as `colour.red`, or else the value as it is."""
        key = f"{kind}.{value}"
        return self(key) if key in self else str(value)

    def fixed(self, *prefixes: str) -> list[Text]:
        """The phrases whose keys begin so, and which take no values."""
        entries = self.entries(ENGLISH).items()
        plain = (key for key, entry in entries if not PLACEHOLDER.search("".join(entry.forms)))
        return [self(key) for key in plain if key.startswith(prefixes)]

    def entries(self, language: str) -> dict[str, Entry]:
        """Raises OSError or ValueError for a file that cannot be read."""
        return _entries(self.folder, language)

    def fill(
        self, language: str, key: str, values: Mapping[str, object], quote: Quote = str
    ) -> str:
        def value(found: re.Match[str]) -> str:
            # A translator's slip shows as it was written, and stops nothing.
            given = values[found[1]] if language == ENGLISH else values.get(found[1], found[0])
            if isinstance(given, Text):
                return given.book.fill(language, given.key, given.values, quote)
            return quote(given if isinstance(given, str) else str(given))

        return PLACEHOLDER.sub(value, self._form(language, key, values.get("count")))

    def _form(self, language: str, key: str, count: object) -> str:
        forms, plural = self.entries(language)[key]
        return forms[min(plural(count), len(forms) - 1) if isinstance(count, int) else 0]


@cache
def _as_template(form: str) -> str:
    """A phrase for the `%` operator. The lights wait for each caption, and that is quickest."""
    return PLACEHOLDER.sub(r"%(\1)s", form.replace("%", "%%"))


@cache
def _entries(folder: Path, language: str) -> dict[str, Entry]:
    english = language == ENGLISH
    path = folder / ("en.pot" if english else f"{language}.po")
    entries = {} if english else dict(_entries(folder, ENGLISH))
    if not english and not path.exists():
        return entries
    file = polib.pofile(path.read_text(encoding="utf-8-sig"), encoding="utf-8")
    rule = re.search(r"plural *=([^;]+)", file.metadata.get("Plural-Forms", ""))
    plural = gettext.c2py(rule[1].strip() if rule else "n != 1")
    for each in file if english else file.translated_entries():
        if english:
            forms = [each.msgid, each.msgid_plural]
        else:
            forms = [each.msgstr, *(form for _, form in sorted(each.msgstr_plural.items()))]
        entries[each.msgctxt or each.msgid] = Entry(tuple(filter(None, forms)), plural)
    return entries


PHRASES = Phrasebook(__file__)
"""The table's own."""
