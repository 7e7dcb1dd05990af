"""The manual and the schema say the same."""

import re
import tomllib

import pytest

from firmware_host.table.convert import every_key
from firmware_host.table.loading import parse_table
from firmware_host.table.schema import Lights
from tests.support import ROOT, missing

DOCS = ROOT / "docs"
MANUAL = (DOCS / "table-file.md").read_text()
ELSEWHERE = {"nodes": "nodes.md", "web": "page.md", "mqtt": "mqtt.md", "sound": "sound.md"}
PANEL = '[panel]\npass = "GPIO17"\n'


@pytest.mark.parametrize("section", sorted({key[0] for key in every_key()}))
def test_every_key_is_named(section):
    page = DOCS / ELSEWHERE.get(section, "table-file.md")
    if not page.exists():
        missing(f"there is no docs/{page.name}")
    code = " ".join(re.findall(r"```.*?```|`.*?`|^    [^\n]*", page.read_text(), re.S | re.M))
    keys = {key[-1] for key in every_key() if key[0] == section}
    assert keys - set(re.findall(r"\w+", code)) == set()


def test_the_examples_load():
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    table = parse_table("".join(examples))
    assert table.turtle.boards
    assert table.lights.segments == Lights().segments


@pytest.mark.parametrize("section", ["play", "pins", "lake", "lights", "timings", "kiosk"])
def test_the_defaults_are_as_listed(section):
    text = MANUAL.partition(f"### `[{section}]`")[2].partition("###")[0]
    rows = re.findall(r"^\| `(\w+)` \| `?([\d.]+|false|\"\w+\"|\[\])`? \|", text, re.MULTILINE)
    listed = "".join(f"{key} = {default}\n" for key, default in rows)
    assert tomllib.loads(listed)
    assert parse_table(f"{PANEL}[{section}]\n{listed}") == parse_table(PANEL)
