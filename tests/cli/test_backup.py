import json
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from firmware_host.cli import backup as backup_command
from firmware_host.cli import restore as restore_command
from firmware_host.daemon import store
from firmware_host.errors import UserError
from firmware_host.workshop.install import plan
from tests.support import TABLE, checkpoint, tableref

MANIFEST = "tableref-backup.json"


class Card:
    def __init__(self, folder):
        self.folder, self.state, self.table = folder, folder / "state", folder / "etc/table.toml"
        self.options = "--state", str(self.state), "--table", str(self.table)

    def backup(self, file):
        return run(backup_command, file, *self.options)

    def restore(self, file):
        return run(restore_command, file, *self.options)

    def files(self):
        found = self.folder.rglob("*")
        return {path: path.is_file() and path.read_bytes() for path in found}

    def events(self):
        return [record for _, record in store.events(self.state / "sim.sqlite")]


def run(module, *arguments):
    done = CliRunner().invoke(module.command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0
    return done.output


@pytest.fixture
def old(tmp_path):
    card = Card(tmp_path / "old")
    card.table.parent.mkdir(parents=True)
    shutil.copy(TABLE, card.table)
    return card


@pytest.fixture
def new(tmp_path):
    return Card(tmp_path / "new")


@pytest.fixture
def saved(play, old, tmp_path):
    """A backup of the old card, which has been played on and changed since."""
    table = play(state=old.state)
    table.press("one", "pass")
    old.backup(tmp_path / "table.zip")
    table.press("two", "pass")
    table.close()
    old.table.write_text(TABLE.read_text() + "# Changed\n")
    return tmp_path / "table.zip"


def rewrite(path, changes):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    if MANIFEST not in changes:
        modes = {name: 0o644 for name in members if name != MANIFEST}
        members[MANIFEST] = json.dumps(json.loads(members[MANIFEST]) | {"modes": modes})
    with ZipFile(path, "w") as archive:
        for name, data in members.items():
            if data is not None:
                archive.writestr(name, data)


def test_a_running_table_moves_to_a_new_card_and_plays_on(play, old, new, tmp_path):
    before = play(state=old.state)
    before.flick("centre")
    before.press("top", "pass")
    kept = {
        "volume.json": "{}",
        "tokens.json": "[]",
        "last-table.toml": "#",
        "sim.sqlite.mqtt": "1",
    }
    for name, text in (kept | {"last-minutes-1.vcd": ""}).items():
        (old.state / name).write_text(text)
    file = tmp_path / "table.zip"
    for command, card in (("backup", old), ("restore", new)):
        done = tableref(command, file, *card.options)
        assert (done.returncode, done.stderr) == (0, "")
    assert new.table.read_bytes() == TABLE.read_bytes()
    assert {name: (new.state / name).read_text() for name in kept} == kept
    assert {each.name for each in new.state.iterdir()} - {"sim.sqlite.pieces"} == {
        *kept,
        "sim.sqlite",
        "sim.sqlite.seq",
    }
    assert {each.stat().st_mode & 0o777 for each in (file, *new.state.iterdir())} == {0o600}
    after = play(state=new.state)
    assert checkpoint(after).learnt == checkpoint(before).learnt
    assert (after.state, checkpoint(after).learnt.flicks) == (before.state, 1)
    after.press("undo")
    assert after.state.player == 1
    assert new.events() == before.events() + after.events()


def test_a_backup_during_play_is_the_journal_after_some_move(play, old, tmp_path):
    table, files = play(state=old.state), [tmp_path / f"{number}.zip" for number in range(4)]
    script = lambda: [backup_command.back_up(it, old.state, None, pytest.fail) for it in files]  # noqa: E731
    (thread := threading.Thread(target=script)).start()
    while thread.is_alive():
        table.press("pass")
    for file in files:
        (card := Card(file.with_suffix(""))).restore(file)
        events = card.events()
        assert events == table.events()[: len(events)]
        assert events[-1]["event"] == "turn_started"


@pytest.mark.parametrize("journal", ["sound", "ruined", "no receipt"])
def test_going_back_keeps_what_it_replaces_and_uses_no_number_again(play, old, saved, journal):
    last = old.events()[-1]["seq"]
    if journal == "ruined":
        (old.state / "sim.sqlite").write_text("ruined")
    elif journal == "no receipt":
        (old.state / "sim.sqlite.seq").unlink()
    (old.state / "sim.sqlite.mqtt").write_text("Not in the backup")
    before, said = old.files(), old.restore(saved)
    aside, spare = old.state / "before-restore-1", old.table.with_name("table.toml.bak")
    assert f"kept in {aside}" in said
    assert f"kept in {spare}" in said
    assert spare.read_bytes() == before[old.table]
    assert {old.state / it.name: it.read_bytes() for it in aside.iterdir()} == {
        path: data for path, data in before.items() if path.parent == old.state
    }
    assert not (old.state / "sim.sqlite.mqtt").exists()
    first, *others = play(state=old.state).events()
    assert (first["event"], first["player"], first["seq"], others) == (
        "game_resumed",
        2,
        last + 1,
        [],
    )


def test_a_running_table_is_not_replaced(play, old, saved):
    play(state=old.state)
    with pytest.raises(UserError, match="a table is running"):
        old.restore(saved)
    assert "Changed" in old.table.read_text()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({MANIFEST: None}, "not a backup"),
        ({MANIFEST: "[]"}, "damaged"),
        ({MANIFEST: '{"format": 2}'}, "format 2"),
        ({"state/sim.sqlite": None}, "not those that it lists"),
        ({"state/sim.sqlite": ""}, "journal is damaged"),
        ({"state/sim.sqlite": "words " * 999}, "journal is damaged"),
        ({"table.toml": "[panel]\npass = 'GPIO99'"}, "table.zip: table.toml, line 2"),
        ({"../outside": ""}, "no part of a table"),
        ({"state/../outside": ""}, "no part of a table"),
        ({"named/../outside": ""}, "no part of a table"),
        ({"named//outside": ""}, "no part of a table"),
        ({"named/unasked": ""}, "does not name"),
    ],
)
def test_a_bad_backup_changes_nothing(old, new, saved, changes, words):
    rewrite(saved, changes)
    before = old.files()
    for card in (old, new):
        with pytest.raises(UserError, match=words):
            card.restore(saved)
    assert (old.files(), new.folder.exists()) == (before, False)


def test_a_newer_journal_asks_for_an_upgrade(old, new, saved):
    with closing(sqlite3.connect(old.state / "sim.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    rewrite(saved, {"state/sim.sqlite": (old.state / "sim.sqlite").read_bytes()})
    with pytest.raises(UserError, match=r"table\.zip: this journal has format 2"):
        new.restore(saved)


def test_damage_to_the_file_is_refused_or_harmless(old, saved, tmp_path):
    whole, chance, refused = saved.read_bytes(), Random(1), 0
    (sound := Card(tmp_path / "sound")).restore(saved)
    for number in range(60):
        data, card = bytearray(whole), Card(tmp_path / str(number))
        at = chance.choice([chance.randrange(len(data)), -chance.randrange(1, 300)])
        data[at] ^= 1 << chance.randrange(8)
        saved.write_bytes(data if number % 4 else whole[:at])
        try:
            card.restore(saved)
        except UserError:
            refused += 1
            assert not card.folder.exists()
        else:
            assert (card.events(), card.table.read_text()) == (sound.events(), TABLE.read_text())
    assert refused > 30


def test_a_failure_at_any_step_leaves_all_as_it_was(old, saved, monkeypatch):
    before, sync = old.files(), os.fsync
    for failing in count():
        calls = count()

        def fsync(handle, failing=failing, calls=calls):
            if next(calls) == failing:
                raise OSError(28, "No space left on device")
            sync(handle)

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            old.restore(saved)
        except UserError:
            assert old.files() == before
        else:
            break
    assert failing > 8


def test_files_that_the_table_file_names_go_with_it(old, new, saved, tmp_path):
    voice, password = old.table.with_name("voice"), old.table.with_name("password")
    voice.mkdir()
    for path in (voice / "say-start.wav", password, tmp_path / "ca.pem"):
        path.write_text(path.name)
    password.chmod(0o600)
    old.table.write_text(
        f'{TABLE.read_text()}\n[sound]\nenabled = true\nrecordings = "{voice}"\n'
        '[mqtt]\nhost = "hub"\n'
        f'username = "u"\npassword_file = "{password}"\ntls = true\nca_file = "{tmp_path}/ca.pem"\n'
    )
    assert f"{tmp_path}/ca.pem is not in the backup" in old.backup(saved)
    shutil.rmtree(old.folder)
    assert f"Change it to {new.table.with_name('voice')}." in new.restore(saved)
    assert "warning" not in old.restore(saved)
    assert (voice / "say-start.wav").read_text() == "say-start.wav"
    assert (password.read_text(), password.stat().st_mode & 0o777) == ("password", 0o600)


def test_a_hooks_own_files_go_too(old, new, saved):
    for name in ("cheer.sh", "cheer.wav", "other.txt"):
        old.table.with_name(name).write_text(name)
    old.table.with_name("cheer.sh").chmod(0o755)
    run_line = 'run = ["./cheer.sh", "cheer.wav", "table.toml", "/bin/sh", "-q", "."]'
    old.table.write_text(f'{TABLE.read_text()}\n[[hooks]]\non = "game_over"\n{run_line}\n')
    assert "warning" not in old.backup(saved) + new.restore(saved)
    assert {it.name for it in new.table.parent.iterdir()} == {"table.toml", "cheer.sh", "cheer.wav"}
    assert os.access(new.table.with_name("cheer.sh"), os.X_OK)


def test_under_sudo_it_goes_where_the_service_looks(new, saved, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "pi")
    monkeypatch.setattr(plan, "SYSTEM", new.folder)
    monkeypatch.setattr(restore_command, "SERVICE_STATE", new.state)
    assert "`sudo tableref install`" in run(restore_command, saved)
    assert (new.folder / plan.TABLE_FILE).read_bytes() == TABLE.read_bytes()
    assert new.events()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_services_user_can_use_what_root_restored(new, saved):
    new.state.mkdir(parents=True)
    os.chown(new.state, 990, 991)
    new.restore(saved)
    assert {(it.stat().st_uid, it.stat().st_gid) for it in new.state.iterdir()} == {(990, 991)}
    table = new.table.stat()
    assert (table.st_uid, table.st_gid, table.st_mode & 0o060) == (0, 991, 0o040)


def test_a_damaged_journal_is_saved_as_far_as_it_can_be_read(old, new, saved):
    events, path = old.events(), old.state / "sim.sqlite"
    path.write_bytes(bytes(100) + path.read_bytes()[100:])
    assert "is damaged" in old.backup(saved)
    new.restore(saved)
    assert new.events() == events


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("etc/table.toml", "not a backup"),
        ("state", "not a backup"),
        ("none/a.zip", "no such folder"),
    ],
)
def test_a_backup_replaces_nothing_but_a_backup(old, saved, file, words):
    before = old.files()
    with pytest.raises(UserError, match=words):
        old.backup(Path(old.folder, file))
    assert old.files() == before


def test_there_must_be_a_table_to_save(new, tmp_path):
    with pytest.raises(UserError, match="no journal"):
        new.backup(tmp_path / "table.zip")
