import json
import random
import subprocess

import pytest

from firmware_host.journal import store
from tests.support import TABLE, TABLEREF, further, tableref

TURN_SETTERS = ("game_resumed", "turn_started", "move_undone", "game_over")


def kill_and_resume(play, state, chance):
    """Kill a real process at a random moment of play, and look at what it left."""
    game = chance.choice(["turtle", "snails"])
    options = ["--table", TABLE, "--state", state, "--game", game, "--players", "3", "--json"]
    command = [TABLEREF, "sim", "--autoplay", "--fast", "--games", "99", *options]
    with subprocess.Popen(
        [*command, "--seed", str(chance.randrange(999))], stdout=subprocess.PIPE
    ) as sim:
        lines = [sim.stdout.readline() for _ in range(chance.randrange(1, 80))]
        with pytest.raises(subprocess.TimeoutExpired):
            sim.wait(chance.uniform(0, 0.03))
        sim.kill()
        lines += sim.stdout.readlines()
    printed = [json.loads(line) for line in lines if line.endswith(b"\n")]
    last_run = [record for _, record in store.events(state / "sim.sqlite", printed[0]["seq"] - 1)]
    assert last_run[: len(printed)] == printed

    with play(game, 3, None, state=state) as table:
        last = [each for each in last_run if each["event"] in TURN_SETTERS][-1]
        if last["event"] == "game_over":
            assert table.events()[0]["event"] == "game_started"
            return
        table.advance(3)
        assert [each["event"] for each in table.events()] == ["game_resumed"]
        assert table.state.player == last["player"]
        if game == "snails":
            assert table.state.turns == shell_turns(last_run)
        if table.state.turn > 1:
            table.press("undo")
            assert table.events()[-1]["event"] == "move_undone"


def shell_turns(events):
    for each in reversed(events):
        if each["event"] == "shell_turned":
            return each["turns"]
        if each["event"] in TURN_SETTERS:
            return max(0, each["state"]["push"]["lines"]) if "state" in each else 0
    raise AssertionError("no turn has started")


@pytest.mark.parametrize("kills", [3, pytest.param(30, marks=pytest.mark.trial), further(200)])
def test_kill_9_loses_nothing_that_was_printed(play, tmp_path, kills):
    chance = random.Random(kills)
    for _ in range(kills):
        kill_and_resume(play, tmp_path, chance)
    history = tableref("history", "--state", tmp_path, "--json").stdout.splitlines()
    assert [json.loads(line)["seq"] for line in history] == list(range(1, len(history) + 1))
    assert len(history) > kills
