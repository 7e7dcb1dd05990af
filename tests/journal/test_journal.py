import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from firmware_host.errors import UserError
from firmware_host.journal import journal, store
from tests.journal.damage import FORMATS, WIN, edit, mirror_of, unreadable
from tests.support import checkpoint, eventually, missing, tableref


@pytest.fixture
def boot(play, tmp_path):
    return lambda game=None, players=None, level=None: play(game, players, level, state=tmp_path)


def journalled(table):
    return [record for _, record in store.events(table.daemon.journal.path)]


def test_a_restart_resumes_the_turn_with_its_undo_steps(boot):
    with boot("turtle", ("Ada", "Bo")) as before:
        before.press("one", "pass", "two", "top")
    after = boot()
    assert after.state == before.state
    assert after.pick("game_resumed", "player", "names") == [(2, ["Ada", "Bo"])]
    after.press("undo", "undo", "undo")
    assert (after.state.player, after.state.rings) == (1, (False, False))
    assert journalled(after) == before.events() + after.events()
    assert [each["seq"] for each in journalled(after)] == list(range(1, len(journalled(after)) + 1))


def test_shells_are_taken_to_be_where_they_last_rested(boot):
    with boot("snails", 2) as before:
        before.roll("red", 1.51)
        before.roll("blue", 0.75)
    after = boot()
    assert after.events("shell_turned") == []
    after.roll("red", 0.5)
    after.press("pass")
    after.roll("blue", 0.25)
    assert after.pick("shell_turned", "player", "turns") == [(1, 2), (2, 1)]


@pytest.mark.parametrize(
    ("asked", "resumes"),
    [
        (("snails", 3), True),
        ((None, None), True),
        (("turtle", 3), False),
        (("snails", 2), False),
        (("snails", ("Ada", "Bo", "Cy")), False),
        (("snails", 3, "lights"), False),
    ],
)
def test_only_a_game_that_matches_is_resumed(boot, asked, resumes):
    with boot("snails", 3) as before:
        before.press("pass")
    assert boot(*asked).state.player == (2 if resumes else 1)


def test_a_finished_game_gives_way_to_the_preset_and_keeps_its_result(boot):
    with boot("snails", 2) as before:
        before.press(*("top", "middle", "bottom", "flag", "pass") * 2)
    after = boot()
    after.press("undo")
    assert after.pick("move_refused", "reason") == ["nothing_to_undo"]
    games = store.games(after.daemon.journal.path)
    assert [(each.setup.game, each.places) for each in games] == [
        ("turtle", None),
        ("snails", (1, 2)),
    ]


def test_a_win_that_is_taken_back_is_no_result(boot):
    table = boot("snails", 2)
    table.press(*("top", "middle", "bottom", "flag", "pass") * 2, "undo")
    assert [each.places for each in store.games(table.daemon.journal.path)] == [None]


@pytest.mark.parametrize("version", [4, 99])
def test_a_newer_format_is_refused_untouched(boot, tmp_path, version):
    boot().close()
    edit(tmp_path / "sim.sqlite", f"PRAGMA user_version = {version}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for command in ("sim", "history"):
        done = tableref(command, "--state", tmp_path)
        assert (done.returncode, f"format {version}" in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_new_game_that_is_taken_back_leaves_the_results(boot):
    with boot("snails", 2) as before:
        before.press(*WIN[:5])
        before.tap("new_game", game="turtle", level="referee", players=[{}, {}])
    table = boot()
    table.press("undo", *WIN[5:])
    table.tap("new_game", game="turtle", level="referee", players=[{}, {}])
    table.press("undo")
    games = store.games(table.daemon.journal.path)
    assert [(each.seq, each.places) for each in games] == [(1, (1, 2))]


def test_a_copy_of_the_file_alone_is_whole_while_the_table_waits(boot, play, tmp_path):
    table = boot()
    table.press("one", "pass", "two")
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "sim.sqlite", tmp_path / "copy")
    copy = play(None, None, None, state=tmp_path / "copy")
    assert (copy.state, copy.events("fault")) == (table.state, [])
    assert journalled(copy) == table.events() + copy.events()


def test_a_reader_that_lingers_delays_a_whole_copy_only_until_it_leaves(boot, tmp_path):
    table, log = boot(), tmp_path / "sim.sqlite-wal"
    with closing(sqlite3.connect(tmp_path / "sim.sqlite")) as reader:
        reader.executescript("BEGIN; SELECT * FROM head")
        table.press("pass")
        assert "saved" not in table.events()[-1]
        assert log.stat().st_size
    eventually(lambda: not log.stat().st_size)


def test_history_that_is_read_slowly_does_not_hold_the_log(boot, tmp_path):
    table = boot()
    reading = store.events(tmp_path / "sim.sqlite")
    next(reading)
    table.press("pass")
    assert not (tmp_path / "sim.sqlite-wal").stat().st_size


@pytest.mark.parametrize("put_back", [False, True])
@pytest.mark.parametrize("killed", [False, True])
def test_a_journal_may_be_deleted_or_an_older_copy_put_back(boot, play, tmp_path, killed, put_back):
    table = boot()
    table.press("pass")
    older, events = (tmp_path / "sim.sqlite").read_bytes(), table.events()
    table.press("one", "pass", "two")
    if not killed:
        table.close()
    left = shutil.copytree(tmp_path, tmp_path / "left")
    (left / "sim.sqlite").unlink()
    if put_back:
        (left / "sim.sqlite").write_bytes(older)
    after = play(state=left)
    assert (after.state.player, after.events("fault")) == (2 if put_back else 1, [])
    assert journalled(after) == events * put_back + after.events()


@pytest.mark.parametrize("put_back", [False, True])
def test_a_journal_that_goes_while_the_table_runs_is_saved_to_again(boot, tmp_path, put_back):
    path = tmp_path / "sim.sqlite"
    with boot("turtle", 2) as table:
        older = path.read_bytes()
        table.tap("new_game", game="snails", level="referee", players=[{}, {}])
        table.press(*WIN[:5])
        path.write_bytes(older) if put_back else path.unlink()
        table.press(*WIN[5:])
    assert table.events("fault") == []
    assert store.load(path).seq == table.events()[-1]["seq"]
    games = [(each.setup.game, each.places) for each in store.games(path)]
    assert games == [("snails", (1, 2))] + [("turtle", None)] * put_back


def test_a_journal_that_could_not_be_read_at_boot_is_carried_on_when_it_can(boot, tmp_path):
    path = tmp_path / "sim.sqlite"
    with boot("snails", 2) as before:
        before.press(*WIN)
        before.tap("new_game", game="turtle", level="referee", players=[{}, {}])
        before.flick("edge")
    last_run = store.load(path)
    with unreadable(path):
        table = boot()
        table.press("one", "pass")
        assert table.pick("fault", "kind", "saved") == [("disk", False)]
    table.press("undo")
    table.close()
    assert table.pick("fault", "kind", "active") == [("disk", True), ("disk", False)]

    events = journalled(table)
    assert [each["seq"] for each in events] == list(
        range(1, last_run.seq + len(table.events()) + 1)
    )
    assert (events[: last_run.seq], events[-2:]) == (before.events(), table.events()[-2:])
    assert [events[seq - 1]["event"] for seq in events[-2]["undone"]][-2] == "turn_ended"
    assert [each.places for each in store.games(path)] == [None, None, (1, 2)]
    assert store.load(tmp_path / "sim.sqlite.earlier-1") == last_run
    assert store.load(path).learnt == last_run.learnt is not None
    after = boot()
    assert after.state == table.state
    after.press("undo")
    assert (after.state.landing, after.events("fault")) == (None, [])


@pytest.mark.parametrize(("in_the_file", "volume"), [(3, 1), (4, 4)])
def test_the_volume_is_kept_until_the_table_file_changes(play, tmp_path, in_the_file, volume):
    with play(state=tmp_path, sound={"enabled": True, "volume": 3}) as table:
        table.tap("set_volume", volume=1)
    after = play(state=tmp_path, sound={"enabled": True, "volume": in_the_file})
    assert (checkpoint(after).volume or in_the_file) == volume


def test_a_second_daemon_on_the_same_state_is_refused(boot):
    first = boot()
    with pytest.raises(UserError, match="another tableref"):
        boot()
    first.close()
    boot()


def test_a_jump_of_the_wall_clock_changes_nothing(play, tmp_path, monkeypatch):
    def game(folder, jumps):
        table = play(state=tmp_path / folder)
        for wall in jumps:
            monkeypatch.setattr(journal.time, "time", lambda wall=wall: wall)
            table.flick("edge")
            table.press("pass")
        return journalled(table)

    assert game("jumping", [2e9, 0, 4e9]) == game("steady", [1e9, 1e9 + 5, 1e9 + 10])


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 1 MB, to fill up or make read-only."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        missing("mounting a small disk takes root, on Linux")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(2**21))


@pytest.mark.parametrize("full_at_boot", [False, True])
def test_on_a_full_disk_play_goes_on_and_is_saved_when_there_is_room(
    small_disk, boot, full_at_boot
):
    table = boot()
    table.press("two")
    if full_at_boot:
        table.close()
        mirror_of(table.daemon.journal.path).unlink()
    else:
        fill(small_disk)
        table.press("middle", "undo")  # The mirror gives up its room for these.
        assert (table.events("fault"), journalled(table)) == ([], table.events())
    fill(small_disk)
    table = boot() if full_at_boot else table
    table.press("top", "pass", "one")
    assert table.events()[-1]["saved"] is False
    assert "red" in table.lit("status")[0]
    (small_disk / "filler").unlink()
    table.press("pass")
    table.advance(1)
    assert table.pick("fault", "kind", "active") == [("disk", True), ("disk", False)]
    table.close()
    assert boot().state == table.state
    assert table.state.balls[0] == (1, 0, 0)
    assert [each["seq"] for each in journalled(table)] == list(range(1, len(journalled(table)) + 1))


def test_on_a_full_disk_an_old_journal_resumes_and_is_migrated_later(small_disk, boot):
    shutil.copy(FORMATS / "1-turtle.sqlite", small_disk / "sim.sqlite")
    fill(small_disk)
    table = boot()
    table.advance(1)
    assert (table.state.player, table.pick("fault", "kind")) == (2, ["disk"])
    (small_disk / "filler").unlink()
    table.press("pass")
    assert [each["seq"] for each in journalled(table)] == list(range(1, 9 + len(table.events())))
    assert (small_disk / "sim.sqlite.old-1").exists()


def test_on_a_read_only_disk_the_game_resumes_and_goes_on(small_disk, boot):
    with boot() as before:
        before.press("pass")
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    table = boot()
    table.press("two")
    assert table.pick("turtle_landed", "player", "saved") == [(2, False)]
    assert table.pick("fault", "kind") == ["disk"]


def test_damage_on_a_read_only_disk_is_named_at_once_and_set_aside_later(small_disk, boot):
    with boot() as before:
        before.press("pass")
    edit(small_disk / "sim.sqlite", "DROP TABLE games")
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    table = boot()
    table.advance(1)
    assert (table.state.player, set(table.pick("fault", "kind"))) == (
        2,
        {"journal_damaged", "disk"},
    )
    subprocess.run(["mount", "-o", "remount,rw", small_disk], check=True)
    table.press("pass")
    assert (small_disk / "sim.sqlite.damaged-1").exists()
    assert len(journalled(table)) == len(before.events() + table.events())


def test_a_state_folder_that_cannot_be_made_does_not_stop_play(play, tmp_path):
    (tmp_path / "file").touch()
    table = play(state=tmp_path / "file" / "state")
    table.press("pass")
    assert table.pick("turn_started", "player", "saved") == [(1, False), (2, False)]


@pytest.mark.parametrize(("level", "game"), [("lights", "snails"), ("referee", "turtle")])
def test_a_changed_preset_ends_only_a_game_that_would_never_end(play, tmp_path, level, game):
    play("turtle", 2, level, state=tmp_path).close()
    table = play(None, None, None, state=tmp_path, play={"game": "snails"})
    assert table.events()[0]["game"] == game
