"""Following a journal gives each event once, whatever happens to the file."""

import shutil

import pytest

from firmware_host.journal.backup import back_up
from firmware_host.journal.restore import restore
from firmware_host.journal.store import follow


class Done(Exception):
    pass


def followed(path, script):
    """The follower has two looks at the journal after each `yield` of the script."""
    heard, losses = [], []
    looks = (None for _ in script for _ in range(2))

    def wait():
        if next(looks, Done):
            raise Done

    with pytest.raises(Done):
        heard.extend(record for _, record in follow(path, 0, wait, losses.append))
    return heard, losses


@pytest.mark.parametrize("mishap", ["none", "damaged", "deleted", "copied back", "restored"])
@pytest.mark.parametrize("seen_meanwhile", [True, False])
def test_through_a_restart(play, tmp_path, mishap, seen_meanwhile):
    state = tmp_path / "state"
    path, said = state / "sim.sqlite", []

    def script():
        yield
        table = play(state=state)
        table.press("pass")
        shutil.copy(path, tmp_path / "copy")
        back_up(tmp_path / "backup.zip", state, None, pytest.fail)
        yield
        table.press("one", "pass")
        yield
        table.close()
        said.extend(table.events())
        match mishap:
            case "damaged":
                path.write_bytes(bytes(100) + path.read_bytes()[100:])
            case "deleted":
                path.unlink()
            case "copied back":
                shutil.copy(tmp_path / "copy", path)
            case "restored":
                restore(tmp_path / "backup.zip", state, tmp_path / "table.toml")
        if seen_meanwhile:
            yield
        table = play(state=state)
        table.press(*["pass"] * 5)
        yield
        table.press("two")
        said.extend(table.events())
        yield

    heard, losses = followed(path, script())
    assert heard == said
    assert bool(losses) == (mishap == "damaged" and seen_meanwhile)
