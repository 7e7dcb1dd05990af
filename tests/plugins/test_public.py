"""The built-in games and the examples use only what the manual offers to everybody."""

import ast
import re
from importlib import import_module

import pytest

from firmware_host.games import Game
from tests.support import ROOT

DOCS = ROOT / "docs"
HOMES = [
    ROOT / "firmware_host/games/turtle",
    ROOT / "firmware_host/games/snails",
    DOCS / "examples",
]
ROWS = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", (DOCS / "python.md").read_text(), re.MULTILINE)
PUBLIC = {
    (f"firmware_host.{module}", name)
    for module, names in ROWS
    for name in re.findall(r"\w+", names)
}


def test_every_public_name_can_be_imported():
    assert ("firmware_host.games", "Game") in PUBLIC
    assert [each for each in PUBLIC if not hasattr(import_module(each[0]), each[1])] == []


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.name)
def test_a_game_imports_only_public_names(home):
    nodes = (node for path in home.rglob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    imported = {
        (node.module, alias.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("firmware_host")
        for alias in node.names
    }
    own = f"firmware_host.games.{home.name}"
    assert {each for each in imported if not each[0].startswith(own)} - PUBLIC == set()


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.name)
def test_a_games_scripts_import_only_the_kit(home):
    offered = set(re.findall(r"`(\w+)`", (DOCS / "game-pages.md").read_text()))
    text = "".join(path.read_text() for path in home.rglob("*.js"))
    imports = re.findall(r'^import \{([^}]*)\} from "(?!\./)(.*)";', text, re.MULTILINE)
    assert {source for _, source in imports} == {"/kit.js", "/virtual/kit.js"}
    used = {each.split()[0] for names, _ in imports for each in names.split(",") if each.strip()}
    assert used - offered == set()


def test_the_guide_names_every_part_of_a_game():
    parts = {*Game.__annotations__, *vars(Game)}
    named = set(re.findall(r"`(\w+)", (DOCS / "new-game.md").read_text()))
    assert {part for part in parts if not part.startswith("_")} - named == set()
