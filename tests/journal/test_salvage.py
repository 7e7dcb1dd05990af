"""Each kind of damage: what is kept, and what people are told."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from firmware_host.daemon.start import RunOptions
from firmware_host.journal import log, store
from firmware_host.journal.file import open_to_read
from firmware_host.journal.reading import read_last_run, rows_after
from firmware_host.journal.rows import TABLES
from firmware_host.journal.salvage import salvage
from firmware_host.table import load_table
from tests.journal.damage import FORMATS, WIN, edit, keep, overwrite, swap, zero_the_page_of
from tests.support import TABLE, checkpoint, eventually, tableref
from tests.web.served import Served


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "sim.sqlite"


@pytest.fixture
def boot(play, path):
    return lambda *game, state=path.parent: play(*game or (None, None, None), state=state)


@pytest.fixture
def before(boot):
    """A race that was won, then a turtle game in which it has just become player 2's turn."""
    with boot("snails", 2) as table:
        table.press(*WIN)
        table.tap("new_game", game="turtle", level="referee", players=[{}, {}])
        table.flick("edge")
        table.press("top", "pass")
    return table


def journalled(path):
    return [record for _, record in store.events(path)]


def said(table):
    (fault,) = table.events("fault")
    assert fault["kind"] == "journal_damaged"
    return fault["message"]


def edit_saved(path, change):
    """As a person would, with a JSON library that lays the text out in its own way."""
    with closing(sqlite3.connect(path)) as db:
        saved = json.loads(db.execute("SELECT saved FROM current").fetchone()[0])
    change(saved)
    edit(path, "UPDATE current SET saved = ?", json.dumps(saved))


@pytest.mark.trial
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0, bytes(4096)),
        lambda path: overwrite(path, 3 * 4096, bytes(4096)),  # The root of the undo steps.
        lambda path: overwrite(path, 2 * 4096, bytes(4096)),  # The results.
        lambda path: overwrite(path, 4 * 4096, bytes(8)),  # The head of the game in progress.
        lambda path: overwrite(path, 18, b"\3"),  # SQLite would refuse every write.
        lambda path: swap(path, b"CREATE TABLE steps", b"CREATE TABLE \xf3teps"),
        lambda path: swap(path, b"places TEXT", b"plades TEXT"),
        lambda path: edit(path, "DROP TABLE games"),
        lambda path: edit(path, "UPDATE games SET places = '[2,1]' WHERE seq = 1"),
        lambda path: edit(path, "UPDATE games SET wall = 'noon', setup = 7"),
        *(
            lambda path, version=version: edit(path, f"PRAGMA user_version = {version}")
            for version in (0, 3, 257, -5, 0x5A3C0FF1)
        ),
    ],
)
def test_damage_that_can_be_made_good_loses_nothing(boot, before, path, damage):
    last_run = store.load(path)
    damage(path)
    damaged = path.read_bytes()
    with boot() as after:
        assert f"No loss was found. The old file is kept as {path}.damaged-1." in said(after)
        assert after.daemon.journal.last_run == last_run
    assert store.beside(path, ".damaged-1").read_bytes() == damaged
    assert journalled(path) == before.events() + after.events()
    assert [each.places for each in store.games(path)] == [None, (1, 2)]
    assert boot().events("fault") == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: edit_saved(path, lambda saved: saved["state"].update(player=3)),
        lambda path: edit(path, "UPDATE current SET saved = json_set(saved, '$.state.player', 3)"),
        lambda path: edit(path, "UPDATE current SET saved = json_set(saved, '$.state.player', 1)"),
        lambda path: edit(path, "UPDATE current SET saved = replace(saved, 'balls', x'ff')"),
    ],
)
def test_a_garbled_game_goes_back_one_step_and_the_lake_keeps_its_lessons(
    boot, before, path, damage
):
    learnt = store.load(path).learnt
    damage(path)
    after = boot()
    assert "Lost: the game's latest moves." in said(after)
    assert (after.state.player, after.state.balls) == (1, ((1, 0, 0), (0, 0, 0)))
    assert after.daemon.journal.last_run.learnt == learnt is not None
    after.press("undo")
    assert after.state.balls[0] == (0, 0, 0)


@pytest.mark.parametrize(
    "sql",
    ["DROP TABLE current", "DELETE FROM current", "UPDATE current SET saved = '{'"],
)
def test_without_its_saved_state_a_game_is_taken_from_its_steps(boot, before, path, sql):
    edit(path, sql)
    after = boot()
    assert "latest moves; whatever the lake had learnt. Other events, results" in said(after)
    assert after.state.balls[0] == (1, 0, 0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: swap(path, b'"flicks":1', b'"flicks":3'),
        lambda path: swap(path, b'"flicks":1', b'"flicks"\xba1'),
        lambda path: edit_saved(path, lambda saved: saved.update(learnt="junk")),
        lambda path: edit_saved(path, lambda saved: saved["learnt"].update(grip=[])),
    ],
)
def test_garbled_lessons_cost_no_game(boot, before, path, damage):
    damage(path)
    after = boot()
    assert "Lost: whatever the lake had learnt." in said(after)
    assert (after.state, after.daemon.journal.last_run.learnt) == (before.state, None)


def test_undo_stops_short_of_a_garbled_step(boot, before, path):
    second_last = checkpoint(before).steps[-2].seq
    edit(path, "UPDATE steps SET step = replace(step, 'balls', 'bells') WHERE seq = ?", second_last)
    after = boot()
    assert "Lost: some undo steps." in said(after)
    after.press("undo", "undo")
    assert (after.state.player, after.pick("move_refused", "reason")) == (1, ["nothing_to_undo"])


def test_a_flipped_bit_that_leaves_valid_json_is_noticed(boot, before, path):
    (seq,) = before.pick("ball_advanced", "seq")
    swap(path, b'"row":1,"space":1', b'"row":1,"space":3')
    with boot() as after:
        assert f"Lost: event {seq}." in said(after)
    assert journalled(path) == [e for e in before.events() + after.events() if e["seq"] != seq]
    assert boot().events("fault") == []


@pytest.mark.parametrize("left", [b"", random.Random(1).randbytes(9000)])
def test_with_nothing_left_the_numbers_still_carry_on(boot, before, path, left):
    last = before.events()[-1]["seq"]
    for number in (1, 2):
        path.write_bytes(left)
        with boot() as after:
            assert f"events 1 to {last}; any game in progress" in said(after)
            assert after.events()[0]["seq"] == last + 1
        assert store.beside(path, f".damaged-{number}").read_bytes() == left
        last = after.events()[-1]["seq"]


def test_the_fault_ends_by_itself(boot, before, path):
    edit(path, "DROP TABLE games")
    after = boot()
    after.advance(121)
    assert after.pick("fault", "active") == [True, False]


def test_damage_in_mid_game_is_salvaged_and_play_is_saved(boot, before, path):
    with boot() as table:
        swap(path, b'"events":1', b'"events":3')
        table.press("one")
        table.advance(0)
        assert "some undo steps" in said(table)
    assert journalled(path) == before.events() + table.events()
    after = boot()
    assert (after.state, after.events("fault")) == (table.state, [])


@pytest.fixture
def old_log(path):
    """The log of a release that left every commit there. It ends as player 2's turn begins."""
    path.parent.mkdir()
    for ending in ("", "-wal"):
        shutil.copy(FORMATS / f"1-killed.sqlite{ending}", store.beside(path, ending))
    return store.beside(path, "-wal")


@pytest.mark.parametrize(("at", "data"), [(0, bytes(4096)), (17, b"\1\2"), (25_000, b"\1\2")])
def test_a_log_is_read_on_past_an_early_fault(boot, path, old_log, at, data):
    overwrite(old_log, at, data)
    damaged = old_log.read_bytes()
    after = boot()
    assert "No loss was found" in said(after)
    assert (after.state.player, len(journalled(path))) == (2, 8)
    assert store.beside(path, ".damaged-1-wal").read_bytes() == damaged


def test_an_emptied_main_file_gives_way_to_its_log(boot, path, old_log):
    path.write_bytes(b"")
    after = boot()
    assert (after.state.player, "damaged-1" in said(after)) == (2, True)


@pytest.mark.parametrize("torn_frame", [1, 2])
def test_a_commit_torn_by_a_power_cut_is_no_fault(boot, before, path, tmp_path, torn_frame):
    table = boot()
    with patch.object(log, "empty"):
        table.press("pass")
    left = shutil.copytree(path.parent, tmp_path / "left")
    wal = left / "sim.sqlite-wal"
    overwrite(wal, wal.stat().st_size - torn_frame * 4120 + 30, b"torn")
    after = boot(state=left)
    assert (after.state.player, after.events("fault")) == (2, [])


def long_past(path):
    """More than start-up checks, with a bad page among the oldest."""
    records = [{"event": "turn_started", "seq": n, "t": 0.0, "player": 1} for n in range(1, 3001)]
    keep(path, [each | {"padding": "." * 700} for each in records])
    zero_the_page_of(path, 200)


def test_history_prints_what_follows_a_bad_old_page_and_names_what_it_could_not(path):
    long_past(path)
    damaged = path.read_bytes()
    done = tableref("history", "--state", path.parent, "--json")
    missing = set(range(1, 3001)) - {json.loads(line)["seq"] for line in done.stdout.splitlines()}
    assert (done.returncode, 200 in missing, len(missing) < 60) == (0, True, True)
    assert done.stderr == f"{path} is damaged. Lost: events {min(missing)} to {max(missing)}.\n"
    assert path.read_bytes() == damaged


def test_a_reader_that_meets_old_damage_has_the_table_salvage_it(boot, path):
    long_past(path)
    table = boot()
    assert table.events("fault") == []
    read = [record for _, record in store.events(path, on_loss=table.daemon.journal.suspect)]
    table.daemon.flush()
    table.advance(0)
    assert "Lost: events" in said(table)
    assert journalled(path) == read + table.events("fault")


def test_old_damage_that_a_write_meets_is_salvaged(play, path):
    long_past(path)
    kiosk = play(state=path.parent, kiosk={"enabled": True, "keep_events": 100})
    kiosk.advance(0)
    assert "Lost: events" in said(kiosk)
    assert (len(journalled(path)), journalled(path)[-3:]) == (100, kiosk.events())


def test_history_passes_over_an_old_record_that_lacks_fields(path):
    path.parent.mkdir()
    shutil.copy(FORMATS / "1-turtle.sqlite", path)
    edit(path, "UPDATE events SET record = json_remove(record, '$.zone') WHERE seq = 3")
    done = tableref("history", "--state", path.parent)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 7)
    assert "Event 3 is garbled" in done.stderr


@pytest.mark.parametrize("options", [(), ("--results",)])
def test_history_of_which_nothing_can_be_read_is_bad_input(path, options):
    path.parent.mkdir()
    path.write_text("not a journal at all, " * 20)
    done = tableref("history", "--state", path.parent, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_the_page_reads_past_a_bad_old_page(path):
    long_past(path)
    table = Served(load_table(TABLE), RunOptions(journal=path))
    try:
        seqs = [each["seq"] for each in table.json("/api/events?after=190&limit=50")]
        assert (len(seqs), 200 in seqs) == (50, False)
        eventually(store.beside(path, ".damaged-1").exists)
        assert [each["seq"] for each in table.json("/api/games")] == [3001]
    finally:
        table.stop()


@pytest.mark.trial
@pytest.mark.parametrize("kiosk", [False, True])
def test_no_kind_of_play_looks_like_damage(play, path, kiosk):
    chance = random.Random(2)
    for _ in range(12):
        options = {"state": path.parent, "kiosk": {"enabled": kiosk, "keep_events": 100}}
        with play(None, None, "referee", **options) as table:
            for _ in range(6):
                game = chance.choice(["turtle", "snails", "snails", None, None, None])
                if game:
                    table.tap("new_game", game=game, level="referee", players=[{}, {}])
                table.press(*chance.choice([WIN, WIN[:5], ("undo",), ("undo",) * 3, ()]))
        assert table.events("fault") == []
        copy, loss = salvage(path)
        with closing(copy), open_to_read(path) as db:
            assert loss == "No loss was found."
            assert read_last_run(copy) == store.load(path)
            for each in TABLES:
                found, real = (rows_after(one, each, 0, 10_000) for one in (copy, db))
                assert [row.value for row in found] == [row.value for row in real]
