"""The first note of one of our own recordings: its table, and what its referee started from."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from firmware_host import plugins
from firmware_host.errors import UserError
from firmware_host.games import all_games
from firmware_host.referee.memory import Checkpoint
from firmware_host.table import Table
from firmware_host.table.game_sections import default_section, heading, table_type, with_section
from firmware_host.table.section import fields_of

FORMAT = 1


class Label(Struct, frozen=True):
    format: int
    table: Table
    start: Checkpoint

    def __post_init__(self) -> None:
        force_setattr(self, "table", replace(self.table, hooks=()))  # They may hold secrets.


class _Version(Struct):
    format: int


class _Written(Struct):
    """A label before it is known which games' sections its table has."""

    table: dict[str, Any]
    start: dict[str, Any]


def decode_label(text: str, name: object) -> Label:
    """Raises msgspec.DecodeError if it is damaged."""
    if msgspec.json.decode(text, type=_Version).format > FORMAT:
        raise UserError(name, "a newer tableref made this recording", "Upgrade tableref.")
    written = msgspec.json.decode(text, type=_Written)
    written.table.pop("hooks", None)  # Only an edit could have put any there.
    # Format 1 may also hold virtual play's boards beside the table, rather than in it.
    if (boards := written.start.get("boards")) and written.table.get("turtle") == {"boards": []}:
        written.table["turtle"] = {"boards": boards}
    # One that was made before there were long presses must be replayed without them.
    if isinstance(timings := written.table.get("timings"), dict):
        timings.setdefault("long_press_s", 0)
    # And one from before a kiosk could be locked, with the freedom that its visitors had.
    if isinstance(kiosk := written.table.get("kiosk"), dict) and "lock_menu" not in kiosk:
        written.start["lax_kiosk"] = True
    written.start.setdefault("old_rules", "flags" not in written.start)
    kind = table_type(plugins.built_in().values())
    if not written.table.keys() <= fields_of(kind).keys():
        kind = table_type(game for game in all_games().values() if heading(game) in written.table)
    for key in written.table.keys() - fields_of(kind).keys():
        cause = f"its table has a section, {key[:40]!r}, that no installed game reads"
        raise UserError(name, cause, "Install the game that the table had.")
    table = msgspec.convert(written.table, kind)
    return Label(FORMAT, table, msgspec.convert(written.start, Checkpoint))


def with_recorded_sections(table: Table, recorded: Table) -> Table:
    """Another table to replay on, with the recording's section for each game that it leaves out."""
    for game in set(table.games) & set(recorded.games):
        if heading(game) not in fields_of(Table) and game.section_of(table) == default_section(
            game.section_type
        ):
            table = with_section(table, game, game.section_of(recorded))
    return table
