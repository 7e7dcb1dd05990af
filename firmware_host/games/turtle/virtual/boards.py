"""Twelve animals and four boards of our own, for virtual play.

The boxed game's boards are unknown to us, apart from its panda, elephant, orangutan and tiger.
Beside a real table, the boards come from the table file's `[turtle]` section.
"""

from firmware_host.games.turtle.section import Board

BOARDS: tuple[Board, ...] = (
    (
        ("panda", "frog", "tiger", "owl"),
        ("elephant", "snake", "parrot", "rabbit"),
        ("orangutan", "fish", "crocodile", "butterfly"),
    ),
    (
        ("tiger", "butterfly", "elephant", "fish"),
        ("owl", "crocodile", "panda", "snake"),
        ("frog", "rabbit", "orangutan", "parrot"),
    ),
    (
        ("parrot", "orangutan", "snake", "frog"),
        ("fish", "panda", "rabbit", "crocodile"),
        ("butterfly", "elephant", "owl", "tiger"),
    ),
    (
        ("crocodile", "owl", "fish", "elephant"),
        ("rabbit", "tiger", "butterfly", "orangutan"),
        ("snake", "parrot", "frog", "panda"),
    ),
)

ANIMALS = tuple(animal for row in BOARDS[0] for animal in row)
