import sys
from functools import partial
from itertools import count
from textwrap import dedent

import pytest
from hypothesis import settings
from msgspec.structs import replace

from firmware_host.games.catalogue import BrokenGame
from firmware_host.plugins import built_in
from firmware_host.table.loading import load_table
from tests.plugins.samples import COUNTER
from tests.support import CARDBOARD, TABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The virtual machine takes longest, so it starts first and the rest run beside it."""
    items.sort(key=lambda item: not item.get_closest_marker("vm"))


@pytest.fixture(autouse=True)
def bugs_in_built_in_games_are_raised(monkeypatch):
    """The table outlives a bug in any game. In one of ours, the test must not."""
    as_fault = BrokenGame.in_method

    def in_method(name, method, error):
        if name in built_in():
            raise error
        return as_fault(name, method, error)

    monkeypatch.setattr(BrokenGame, "in_method", in_method)


@pytest.fixture
def play(sim_table):
    """A simulated test table. Keywords change its file: `play={"auto_pass": True}`."""

    def make(game="turtle", players=2, level="referee", file=TABLE, **options):
        table = load_table(file)
        for name in set(options) & set(table.__struct_fields__):
            section, change = getattr(table, name), options.pop(name)
            changed = change if isinstance(section, dict) else replace(section, **change)
            table = replace(table, **{name: changed})
        return sim_table(game, players, level, table=table, **options)

    return make


@pytest.fixture
def cardboard(play):
    """The same, on the table that has a few beams and no river beam."""
    return partial(play, file=CARDBOARD)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a game, for this process and its children, in place of any of the same name.

    The game is `samples.Counter`, with `body` added to its class and `before` above it.
    """
    folders, numbers = {}, count()

    def install(name="toy", body="", before="", point=None, files=None):
        folder = tmp_path / f"site-{next(numbers)}"
        (folder / f"{name}-1.dist-info").mkdir(parents=True)
        module = f"{name}_{folder.name}_{id(folders)}".replace("-", "_")
        source = f"{COUNTER}\n{dedent(before)}\nclass Toy(Counter):\n    name = {name!r}\n"
        indented = "".join(f"    {line}\n" for line in dedent(body).splitlines())
        written = {
            f"{module}.py": source + indented,
            f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
            f"{name}-1.dist-info/entry_points.txt": (
                f"[tableref.games]\n{name} = {module}:{point or 'Toy'}\n"
            ),
        }
        for path, text in (written | (files or {})).items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        others = [path for path in sys.path if path != folders.get(name)]
        folders[name] = str(folder)
        monkeypatch.setattr(sys, "path", [str(folder), *others])
        monkeypatch.setenv("PYTHONPATH", ":".join(folders.values()))

    yield install
    for module in [name for name in sys.modules if name.endswith(str(id(folders)))]:
        del sys.modules[module]
