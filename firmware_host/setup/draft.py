"""The table that setup is making: from a build or a file, through the answers, to the install.

Nothing here asks or prints, and nothing is written until the steps of `Draft.steps` are taken.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from dataclasses import replace as with_changes
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from firmware_host.errors import UserError
from firmware_host.games import find_game
from firmware_host.pi import find_model
from firmware_host.setup import builds, install
from firmware_host.setup.bench import free_pins, open_bench, reserved_pins
from firmware_host.setup.boot_clashes import pin_clashes
from firmware_host.setup.boot_config import config_path, with_block
from firmware_host.setup.finder import Builder, Search
from firmware_host.setup.install import Step
from firmware_host.setup.merge import with_build, with_file
from firmware_host.setup.wires import GROUPS, Part, Wire, Wires, part_named, rewired, wires_of
from firmware_host.table.editing import rewritten
from firmware_host.table.loading import TableFile, load_table, parse_table, read_table_text
from firmware_host.table.pins import node_of, parse_pin
from firmware_host.table.schema import Level, Table


@dataclass
class Answers:
    """What the builder has said, as options or to questions. None or empty means not given."""

    build: str | None = None
    table_path: Path | None = None
    language: str | None = None
    lake: float | None = None
    centre: float | None = None
    turtle: float | None = None
    lights: str | None = None
    sensors: str | None = None
    encoder: str | None = None
    pins: tuple[str, ...] = ()
    counts: tuple[str, ...] = ()
    active_high: tuple[str, ...] = ()
    find: tuple[str, ...] = ()
    game: str | None = None
    players: int | tuple[str, ...] | None = None
    level: Level | None = None
    network: bool | None = None


class Draft:
    """A table for the system under `root`, which may be a mounted card.

    It starts as the installed table. A `build`, or the file at `source`, replaces the hardware of
    that one, and only these may take the place of a file that is missing or broken.
    """

    def __init__(self, root: Path, build: str | None = None, source: Path | None = None) -> None:
        self.root, self.path = root, root / install.TABLE_FILE
        self.is_installed = False
        """Whether it starts as the installed file, with no other merged in."""
        self.unreadable: UserError | None = None
        """What is wrong with the installed file, of which only a part could then be kept."""
        self.kept: list[str] = []
        self.lost: list[str] = []
        """The installed keys that the new build or file has kept, and those that it cannot."""
        self._record: list[Step] = []
        self.start_text = self._starting_text(build, source)
        self.start = self._table = parse_table(self.start_text)
        self._wires = wires_of(self.start)
        self._given: set[Part] = set()

    def _starting_text(self, build: str | None, source: Path | None) -> str:
        given = text = last = ""
        if source:
            parse_table(given := read_table_text(source), str(source))
        try:
            old = parse_table(text := read_table_text(self.path), str(self.path))
            self.is_installed = not source and build in (None, old.name)
        except UserError as error:
            if not (build or source):
                raise
            self.unreadable = error if self.path.exists() else None
        if self.is_installed:
            return text
        if source:
            note = self.root / install.GIVEN_FILE
            heading = f"# Last given to setup: {source.resolve().as_uri()}\n"
            with suppress(UserError):
                last = read_table_text(note)
            merged = with_file(given, text, last.removeprefix(heading), last.startswith(heading))
            self._record = [install.write(note, (heading + given).encode(), 0o600)]
        else:
            merged, self._record = with_build(str(build), text), install.forget_given(self.root)
        self.kept, self.lost = merged.kept, merged.lost
        return merged.text

    def choose(self, answers: Answers) -> None:
        """Apply every answer but `find` and `network` to the table as it started."""
        self._table = _with_choices(self.start, answers)
        self._wires = wires_of(self._table)
        self._given = _apply_pins(answers, self._table, self._wires)

    def new_parts(self) -> list[str]:
        """The parts that other lights, sensors or encoders bring, or push off their pins."""
        before, after = wires_of(self.start), wires_of(self._table)
        brought = [part for part, wire in after.items() if before.get(part) != wire]
        needed = reserved_pins(self._table) - reserved_pins(self.start)
        pushed = [part for part, wire in after.items() if needed.intersection(wire.pins)]
        return [part.name for part in (*pushed, *brought) if part.kind != "own"]

    def to_find(self, names: Collection[str]) -> list[Part]:
        """The parts with these names or in these groups, but for those that were given a pin.

        A group leaves out the parts on nodes, whose pins only the doctor can test.
        """
        on_pi = [part for part, wire in self._wires.items() if not node_of(wire.pins[0])]
        parts: list[Part] = []
        for name in map(str.lower, names):
            if name in GROUPS:
                parts += [part for part in on_pi if part.kind in GROUPS[name]]
            elif name != "none":
                parts.append(part_named(name, self._table))
        return [part for part in dict.fromkeys(parts) if part not in self._given]

    def find(self, parts: Sequence[Part], builder: Builder, offer_more: bool = False) -> None:
        """Have the builder work these parts, and take their pins from what answers."""
        search = Search(self._table, self._wires, parts, builder, self._given)
        search.run(free_pins(self._table), partial(open_bench, self._table), offer_more)

    def set_network(self, wanted: bool) -> None:
        """Open the page to the home network, or keep it to the Pi."""
        web = self._table.web
        if wanted:
            web = replace(web, enabled=True, host=web.host if web.needs_pairing else "0.0.0.0")
        elif web.enabled and web.needs_pairing:
            web = replace(web, host="127.0.0.1", names=())
        self._table = replace(self._table, web=web)

    @property
    def table(self) -> Table:
        """The table as it now stands. It has not been checked."""
        return rewired(self._table, self._wires)

    @property
    def text(self) -> str:
        return rewritten(self.start_text, self.start, self.table)

    def checked(self) -> TableFile:
        """The file that would be installed. Raises UserError if it cannot work."""
        try:
            return TableFile(self.text, str(self.path))
        except UserError as error:
            cure = f"{error.cure} Nothing has been changed. --pin and --find move a part."
            raise UserError("the new table", error.cause, cure) from None

    def boot_change(self) -> tuple[str, str] | None:
        """The text of config.txt, and what the table needs it to be. None if there is no file."""
        path = config_path(self.root)
        try:
            old = path.read_bytes().decode(errors="surrogateescape")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UserError(path, f"it cannot be read ({error.strerror})", "Use sudo.") from None
        before = None
        with suppress(UserError):
            before = load_table(self.path)
        board = find_model() if self.root == install.SYSTEM else None
        return old, with_block(old, self.table, before, self.root, board)

    def clashes(self, config: str | None = None) -> list[UserError]:
        """The lines of config.txt, or of this new text for it, that take the table's pins."""
        board = find_model() if self.root == install.SYSTEM else None
        return pin_clashes(self.table, self.root, board, config)

    def steps(self, config: str | None = None) -> Iterator[Step]:
        """The steps that install the table and its service, and this new text for config.txt."""
        if config is not None:
            yield install.overwrite(config_path(self.root), config.encode(errors="surrogateescape"))
        program = install.this_program()
        yield from install.install(self.root, program, self.text.encode(), True, self._record)


@contextmanager
def service_stopped() -> Iterator[None]:
    """Take the pins from the service. Installing starts it again, and so does any failure."""
    install.run("systemctl stop tableref.service").take()
    try:
        yield
    except BaseException:
        install.run("systemctl start --no-block tableref.service").take()
        raise


def with_sizes(table: Table, answers: Answers) -> Table:
    """The table with the lake's new measurements. Raises UserError if they do not fit together."""
    given = {"lake": answers.lake, "centre": answers.centre, "turtle": answers.turtle}
    sizes = {f"{name}_diameter_mm": size for name, size in given.items() if size}
    lake = builds.resized(table.lake, **sizes)
    smallest, largest = sorted((lake.centre_diameter_mm, lake.turtle_diameter_mm))
    if sizes and largest >= 2 * lake.radius_mm:
        cause = f"at {2 * lake.radius_mm:g} mm, it has no room for {smallest:g} and {largest:g} mm"
        raise UserError("the lake", cause, "Give all three sizes in millimetres.")
    return replace(table, lake=lake)


def _with_choices(table: Table, answers: Answers) -> Table:
    table = with_sizes(table, answers)
    if answers.lights:
        table = builds.with_lights(table, answers.lights)
    if answers.sensors:
        table = builds.with_sensors(table, answers.sensors)
    if answers.encoder:
        table = builds.with_encoder(table, answers.encoder)
    players = answers.players or table.play.players
    play = replace(
        table.play,
        game=find_game(answers.game).name if answers.game else table.play.game,
        level=answers.level or table.play.level,
        players=table.play.players if players == table.play.player_count else players,
    )
    return replace(table, language=answers.language or table.language, play=play)


def _apply_pins(answers: Answers, table: Table, wires: Wires) -> set[Part]:
    """Change `wires` as --pin, --counts and --active-high say. Returns the parts in --pin."""
    placed = set()
    for given in answers.pins:
        part, value = _setting("--pin", given, table)
        placed.add(part)
        if value.lower() == "none":
            wires.pop(part, None)
        else:
            wires[part] = _moved(wires.get(part, Wire(())), part, given, value)
    for given in answers.counts:
        part, value = _setting("--counts", given, table)
        number = value.removeprefix("-")
        if part.kind != "snail" or not (number.isdecimal() and 4 <= float(number) <= 1e6):
            cure = "Give a snail's colour and at least 4 counts, as in red=80."
            raise UserError(f"--counts {given}", "this is not a shell's count", cure)
        wires[part] = with_changes(_wire("--counts", part, wires), counts=int(value))
    for part in (part_named(name, table) for name in answers.active_high):
        wires[part] = with_changes(_wire("--active-high", part, wires), active_high=True)
    return placed


def _setting(flag: str, given: str, table: Table) -> tuple[Part, str]:
    name, equals, value = given.partition("=")
    if not equals:
        raise UserError(f"{flag} {given}", "it has no `=`", "Give the part, `=`, and its value.")
    return part_named(name, table), value.strip()


def _moved(wire: Wire, part: Part, given: str, value: str) -> Wire:
    two = part.kind == "snail"
    cure = f"Write it as {part.name}={'GPIO23,GPIO24' if two else 'GPIO17'}, or {part.name}=none."
    try:
        pins = tuple(map(parse_pin, value.split(",")))
    except ValueError as error:
        raise UserError(f"--pin {given}", str(error), cure) from None
    if len(pins) != 1 + two:
        raise UserError(f"--pin {given}", f"{part} has {'two pins' if two else 'one pin'}", cure)
    return with_changes(wire, pins=pins)


def _wire(flag: str, part: Part, wires: Wires) -> Wire:
    if part not in wires:
        raise UserError(flag, f"{part} has no pin", f"Add --pin {part.name}=PIN.")
    return wires[part]
