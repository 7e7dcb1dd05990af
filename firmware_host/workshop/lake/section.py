"""Writing a lake into a table file's text, and leaving the rest of the text as it was."""

from pathlib import Path

import tomlkit

from firmware_host.errors import UserError
from firmware_host.replace import replace_file
from firmware_host.table import parse_table, read_table_text
from firmware_host.table.editing import child, put
from firmware_host.table.lake import Beam, Lake
from firmware_host.table.pins import node_of
from firmware_host.table.spelling import find_key

_SIZES = ("lake_diameter_mm", "centre_diameter_mm", "turtle_diameter_mm", "ramp_width_mm")


def update(path: Path, lake: Lake) -> None:
    """The file is replaced whole, and only by one that loads."""
    text = with_lake(read_table_text(path), lake)
    parse_table(text, f"{path}, with the new lake")
    try:
        real = path.resolve()
        replace_file(real, text.encode(), real.stat().st_mode, like=real)
    except OSError as error:
        cause = f"the file cannot be changed ({error.strerror})"
        raise UserError(path, cause, "Copy the [lake] section from lake.toml into it.") from None


def with_lake(text: str, lake: Lake) -> str:
    """Set the lake's sizes and beams in a table file, and declare any node that they need."""
    document = tomlkit.parse(text)
    pins = [*(beam.pin for beam in lake.beams), lake.river]
    for node in dict.fromkeys(node_of(pin) for pin in pins if pin):
        if node:
            nodes = child(document, "nodes", holds_sections=True)
            if node not in map(str.lower, nodes):
                child(nodes, node)
    section = child(document, "lake")
    for key in _SIZES:
        size = float(getattr(lake, key))
        put(section, key, int(size) if size.is_integer() else size)
    for key in ("centre_at_mm", "outline_mm", "river"):
        if getattr(lake, key) != getattr(Lake(), key) and not find_key(section, key):
            section[key] = getattr(lake, key)
    rows = "".join(_row(number, beam) for number, beam in enumerate(lake.beams, 1))
    put(section, "beams", tomlkit.array(f"[\n{rows}]"))
    return tomlkit.dumps(document)


def _row(number: int, beam: Beam) -> str:
    ends = f"from_mm = {list(beam.from_mm)}, to_mm = {list(beam.to_mm)}"
    return f'  {{ pin = "{beam.pin}", {ends} }}, # {number}\n'
