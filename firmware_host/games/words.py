"""Numbers in words, for a game's phrases."""

_NUMBERS = ("zero", "one", "two", "three", "four")


def number(count: int) -> str:
    """A number in English words up to four, and in figures beyond that."""
    return _NUMBERS[count] if 0 <= count < len(_NUMBERS) else str(count)


def several(count: int, thing: str) -> str:
    """Such as "one tile" or "two tiles"."""
    return f"{number(count)} {thing}{'' if count == 1 else 's'}"
