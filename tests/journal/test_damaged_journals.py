"""Journals damaged at random, each judged against what its table had really announced.

It harms one of the files, chosen at random, and then every file at once. Run it with `-s` to see
the figures.
"""

import json
import random
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import msgspec
import pytest
from click.testing import CliRunner

from firmware_host.cli import history
from firmware_host.errors import UserError
from firmware_host.journal import file, writer
from firmware_host.table.loading import load_table
from firmware_host.testing.table import SimTable
from tests.journal.damage import WIN
from tests.support import TABLE, checkpoint, further, without_wall

NAME = "sim.sqlite"
FILES = {"": "main", "-wal": "log", file.MIRROR: "mirror"}
ENDINGS = "stopped", "killed", "killed while read", "killed in a commit"


@dataclass
class Truth:
    """What a table had announced, and held in its memory, at some moment."""

    events: list
    game: dict
    steps: list
    learnt: object

    @classmethod
    def of(cls, table):
        now = checkpoint(table)
        learnt = now.learnt if now.learnt.flicks else None
        return cls(table.events(), plain(now.saved), plain(now.steps), learnt)


@dataclass
class Sample:
    folder: Path
    truths: list
    """There are two if the last commit was never announced, and so may rightly be missing."""


def plain(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def results(events):
    places = {}
    for each in events:
        if each["event"] == "game_started":
            places[each["seq"]] = None
        elif each["event"] in ("game_over", "move_undone"):
            places[max(places)] = each.get("places")
    return places


def play_a_little(table, chance):
    table.flick(chance.choice(["edge", "centre"]))
    table.press(chance.choice(["top", "middle", "bottom"]))
    table.press(*chance.choice([(), ("undo",)]), "pass")


def leave(table_file, folder, races, ending, chance):
    """Play some races and part of a turtle game, and leave the files as that ending would."""
    live = folder.with_suffix(".live")
    with ExitStack() as stack:
        table = stack.enter_context(SimTable("turtle", 2, "referee", table=table_file, state=live))
        for game in ["snails"] * races + ["turtle"]:
            table.tap("new_game", game=game, level="referee", players=[{"name": "Zoë"}, {}])
            table.press(*(("pass",) * chance.randrange(2) + WIN if game == "snails" else ()))
        play_a_little(table, chance)
        if ending == "killed while read":
            reader = stack.enter_context(closing(sqlite3.connect(live / NAME)))
            reader.executescript("BEGIN; SELECT * FROM head")
            stack.enter_context(patch.object(file, "_READERS_MS", 0))
        for _ in range(2):
            play_a_little(table, chance)
        truths = [Truth.of(table)]
        if ending == "killed in a commit":
            with patch.object(writer.Writer, "settle"):
                table.press("pass")
            truths.append(Truth.of(table))
        if ending == "stopped":
            table.close()
        shutil.copytree(live, folder)
    return Sample(folder, truths)


def damage(folder, chance, where):
    """Harm one of the journal's files, or every one, and name each harm."""
    files = [folder / (NAME + ending) for ending in FILES]
    files = [path for path in files if path.exists() and path.stat().st_size]
    return [harm(path, chance) for path in (files if where == "every" else [chance.choice(files)])]


def harm(path, chance):
    data = bytearray(path.read_bytes())
    kind = chance.choice(["zeroed", "flipped", "truncated"])
    if kind == "zeroed":
        size = chance.choice([512, 4096])
        at = chance.randrange(0, len(data), size)
        data[at : at + size] = bytes(len(data[at : at + size]))
    elif kind == "flipped":
        # Aimed at used bytes and at headers, since much of a file is empty.
        for _ in range(chance.choice([1, 1, 3])):
            used = max(chance.sample(range(len(data)), 50), key=lambda at: data[at] > 0)
            header = chance.randrange(0, len(data), 4096) + chance.randrange(24)
            at = chance.choice([used, used, used, header, chance.randrange(108)])
            data[at % len(data)] ^= 1 << chance.randrange(8)
    else:
        del data[chance.choice([0, *[chance.randrange(len(data))] * 9]) :]
    path.write_bytes(data)
    return f"{kind} {FILES[path.name.removeprefix(NAME)]}"


def read_history(folder, *options):
    """What `history` prints, and what it complains of."""
    done = CliRunner().invoke(history.command, ["--state", str(folder), *options])
    assert done.exception is None or isinstance(done.exception, UserError), done.exception
    return done.stdout.splitlines(), done.stderr or str(done.exception or "")


def read_past(folder):
    events, one = read_history(folder, "--json")
    games, other = read_history(folder, "--json", "--results")
    places = {each["seq"]: each["places"] for each in map(json.loads, games)}
    return without_wall(events), places, one, other


def check_history(folder, sample):
    """It may lack things only if it says so, and it never makes anything up."""
    events, places, of_events, of_results = read_past(folder)
    real = {each["seq"]: each for each in sample.truths[-1].events}
    assert all(real[each["seq"]] == each for each in events)
    assert of_events or any(events == truth.events for truth in sample.truths)
    assert of_results or places == results(real.values())
    assert all(
        results(real.values())[seq] == podium or not podium for seq, podium in places.items()
    )
    assert len(read_history(folder)[0]) == len(events)


def losses(last_run, events, places, truth):
    """What is missing, each under the word by which a message must name it."""
    same_game = plain(last_run.saved) == truth.game
    lost = {
        "event": [each for each in events if each["seq"] <= last_run.seq] != truth.events,
        "result": {seq: places[seq] for seq in places if seq <= last_run.seq}
        != results(truth.events),
        "game": not same_game,
        "undo": same_game and plain(last_run.steps) != truth.steps,
        "lake": last_run.learnt != truth.learnt and (same_game or not last_run.learnt),
    }
    return {word for word in lost if lost[word]}


def judge(table_file, folder, sample, tally):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    check_history(folder, sample)
    with SimTable(table=table_file, state=folder) as table:
        last_run = table.daemon.journal.last_run
        table.press("pass")
    faults = [each for each in table.events("fault") if each["subject"] == "journal"]
    assert [each["kind"] for each in faults] in ([], ["journal_damaged"])
    assert all(each.get("saved", True) for each in table.events())
    if last_run.seq < sample.truths[0].events[-1]["seq"]:
        assert "may be used again" in faults[0]["message"]
        tally["numbers used again"] += 1

    with SimTable(table=table_file, state=folder) as again:
        assert plain(again.daemon.journal.last_run.saved) == Truth.of(table).game
        assert plain(again.daemon.journal.last_run.steps) == Truth.of(table).steps
    assert [each for each in again.events("fault") if each["subject"] == "journal"] == []
    events, places, *complaints = read_past(folder)
    assert complaints == ["", ""]
    assert [
        each for each in events if each["seq"] > last_run.seq
    ] == table.events() + again.events()

    truth = sample.truths[-1 if last_run.seq == sample.truths[-1].events[-1]["seq"] else 0]
    lost = losses(last_run, events, places, truth)
    assert faults or not lost, "silent loss"
    if faults:
        message = faults[0]["message"]
        words, _, _ = message.partition("The old file")
        named, _, warned = words.partition("Other")
        unnamed = {word for word in lost if word not in named}
        assert all(word in warned for word in unnamed), message
        missing = {each["seq"] for each in truth.events} - {each["seq"] for each in events}
        missing = {seq for seq in missing if seq <= last_run.seq or not warned}
        if span := re.search(r"events? (?:between )?(\d+)(?: (?:to|and) (\d+))?", named):
            assert all(int(span[1]) <= seq <= int(span[2] or span[1]) for seq in missing), message
        assert f"{NAME}.damaged-1" in message
        # Damage that shows only in writing is found after a sound log or a bad mirror has gone.
        for ending in FILES if lost else ():
            if before.get(NAME + ending):
                assert (folder / f"{NAME}.damaged-1{ending}").read_bytes() == before[NAME + ending]
        assert (folder / f"{NAME}.damaged-1").exists()
        tally.update(f"lost, and said only to be in doubt: {word}" for word in unnamed)
    tally["named, with loss" if lost else "named, no loss" if faults else "harmless"] += 1
    tally.update(f"lost: {word}" for word in lost)
    tally["game resumed"] += bool(table.events("game_resumed"))
    tally["announced events lost"] += sum(each not in events for each in sample.truths[0].events)
    tally["events committed"] += len(truth.events)
    tally["events kept"] += sum(each["seq"] <= last_run.seq for each in events)


@pytest.mark.parametrize(
    ("count", "races"),
    [(24, [2]), pytest.param(150, [0, 2, 5], marks=pytest.mark.trial), further(1000, [0, 2, 5])],
)
@pytest.mark.parametrize("where", ["one", "every"])
def test_no_damage_crashes_anything_or_loses_anything_in_silence(tmp_path, count, races, where):
    table_file, chance, tally = load_table(TABLE), random.Random(count), Counter()
    samples = [
        leave(table_file, tmp_path / f"{ending} {number}", number, ending, chance)
        for number in races
        for ending in ENDINGS
    ]
    for number in range(count):
        sample = samples[number % len(samples)]
        folder = shutil.copytree(sample.folder, tmp_path / str(number))
        tally.update(damage(folder, chance, where))
        judge(table_file, folder, sample, tally)
        shutil.rmtree(folder)
    print(*(f"{tally[each]:7}  {each}" for each in sorted(tally)), sep="\n")
    if where == "every":
        assert tally["named, with loss"] > count / 4, "the damage is too mild to show anything"
    else:
        assert tally["named, no loss"] > count / 4, "the damage is too mild to show anything"
        assert tally["announced events lost"] == tally["numbers used again"] == 0
