"""Parses TOML, and explains its usual slips. No message quotes a line: it may hold a password."""

import re
from typing import Any

import tomli

from firmware_host.errors import UserError

_MAX_DOTS = 500
"""On one line. tomli's memory grows with the square of a dotted key's length."""
_MAX_DEPTH = 20
"""A table needs five. Finding a key's line takes memory that grows with the square of its depth."""

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_TWICE = "Cannot overwrite|Cannot declare|Duplicate|Cannot mutate|Cannot redefine"
_CURES = (  # What the parser said, what the line holds, and what to do. The first fit is given.
    (_TWICE, "", "This key or section is already given above: keep one of them."),
    ("", r"[\u2018\u2019\u201c-\u201e]", 'Change the curly quotes to straight ones: "GPIO17".'),
    ("", r"[\xa0\u200b\u202f\ufeff]", "The line holds an invisible character: type it again."),
    ("", r"^\s*```", "Delete the lines of backticks, which came with the copied text."),
    ("", r"^\s*(;|//)", "Start a comment with #."),
    ("Unclosed", "", "Look for a missing comma or bracket, here or on the line before."),
    ("", r"^\s*[{<]", "A table file is TOML, with lines such as pass = \"GPIO17\"."),
    ("Unescaped|hex value|Escaped", "", "Put text that has a backslash in 'single quotes'."),
    ("", r"=\s*-?\d+,\d+\s*(#|$)", "Write a number with a decimal point, and no comma: 0.5."),
    ("", r"=\s*-?\d[\d.]*\s*[a-zA-Z%]+\s*(#|$)", "Write the number alone, without a unit."),
    ("", r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)", "Write true or false, in lower case."),
    ("Invalid value", r"=\s*(#|$)", "Give the key a value, or delete the line."),
    ("Invalid value", "", 'Put text in quotes, as in pass = "GPIO17", and close every list.'),
    ("Illegal character '.n'|Unterminated", "", "Close the quotes."),
    ("", "", 'Write each line as [section] or as key = value, such as pass = "GPIO17".'),
)  # fmt: skip


def parse_toml(text: str, source: str) -> dict[str, Any]:
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.count(".") > _MAX_DOTS:
            cause = f"the line has more than {_MAX_DOTS} dots"
            raise UserError(f"{source}, line {number}", cause, "Split it, or delete it.")
    try:
        document = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        position = _POSITION.search(str(error))
        number = int(position[1]) if position and position[1] else text.rstrip().count("\n") + 1
        said = _POSITION.sub("", str(error))[:100]
        cause = f"this is not valid TOML ({said[:1].lower()}{said[1:]})"
        raise UserError(f"{source}, line {number}", cause, _cure(said, lines[number - 1])) from None
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError:
        raise UserError(source, "a number has thousands of digits", "Correct it.") from None
    if _depth(document) > _MAX_DEPTH:
        raise _too_deep(source)
    return document


def _depth(document: dict[str, Any]) -> int:
    depth, level = 0, list[Any]([document])
    while level:
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
        depth += 1
    return depth


def _too_deep(source: str) -> UserError:
    cause = "brackets or dotted keys are nested too deeply"
    return UserError(source, cause, f"Remove them: the limit is {_MAX_DEPTH} levels.")


def _cure(said: str, line: str) -> str:
    fits = (cure for one, two, cure in _CURES if re.match(one, said) and re.search(two, line))
    return next(fits)
