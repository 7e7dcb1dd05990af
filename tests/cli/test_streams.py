"""What is printed, and what happens when nobody reads it."""

import fcntl
import json
import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support import TABLEREF, eventually, tableref

pytestmark = pytest.mark.trial

FAST = [TABLEREF, "sim", "--autoplay", "--fast", "--json", "--seed", "1", "--game", "snails"]
ESCAPE = "\x1b]0;title\x07\x9b2J"


@contextmanager
def started(command, **options):
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def pipe():
    """Both ends of the smallest pipe there is."""
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb", buffering=0) as writer:
        yield reader, writer


def plays_on(state):
    return "turtle_landed" in tableref("history", "--state", state, "--json").stdout


@pytest.mark.parametrize("stalled", [["stdout"], ["stderr"], ["stdout", "stderr"]], ids="+".join)
def test_the_table_plays_on_and_stops_when_told_though_nobody_reads(tmp_path, pipe, stalled):
    pipe[1].write(bytes(4096))
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE) | dict.fromkeys(stalled, pipe[1])
    command = [TABLEREF, "sim", "--autoplay", "--json", "--state", tmp_path, "--port", 0]
    with started(command, **streams) as sim:
        eventually(lambda: plays_on(tmp_path))
        sim.terminate()
        assert sim.wait(60) == 0
        assert not sim.stderr or re.search(rb"\d+ lines were dropped", sim.stderr.read())


def test_so_it_does_with_a_recording_that_nobody_reads(tmp_path, pipe):
    pipe[1].write(bytes(4096))
    recording = pipe[1].fileno()
    command = [
        TABLEREF,
        "sim",
        "--autoplay",
        "--state",
        tmp_path,
        "--record",
        f"/dev/fd/{recording}",
    ]
    with started(command, pass_fds=[recording], stderr=subprocess.PIPE) as sim:
        eventually(lambda: plays_on(tmp_path))
        sim.terminate()
        assert (sim.wait(60), b"recording is incomplete" in sim.stderr.read()) == (0, True)


def test_so_it_does_in_a_terminal_that_has_been_stopped(tmp_path):
    ours, theirs = pty.openpty()
    termios.tcflow(theirs, termios.TCOOFF)
    command = [TABLEREF, "sim", "--autoplay", "--state", tmp_path]
    with started(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as sim:
        eventually(lambda: plays_on(tmp_path))
        sim.terminate()
        assert sim.wait(60) == 0
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(("games", "held_back"), [(1, False), (12, True)])
def test_fast_play_waits_for_a_slow_reader(tmp_path, pipe, games, held_back):
    """A short run waits only at its end. A long one stops playing once it is well ahead."""
    reader, writer = pipe
    command = [*FAST, "--games", str(games), "--state"]
    with started([*command, tmp_path / "slow"], stdout=writer, stderr=subprocess.PIPE) as sim:
        writer.close()
        expected = subprocess.check_output([*command, tmp_path / "quick"])
        with suppress(subprocess.TimeoutExpired):
            sim.wait(2)  # Longer than a table that has been stopped would wait.
        played = tableref("history", "--state", tmp_path / "slow", "--json").stdout
        assert not held_back or 0 < played.count('"game_over"') < games
        assert (reader.read(), sim.wait(60), sim.stderr.read()) == (expected, 0, b"")


def test_fast_play_that_is_waiting_stops_when_told_and_leaves_whole_lines(pipe):
    reader, writer = pipe
    with started([*FAST, "--games", 1000], stdout=writer, stderr=subprocess.PIPE) as sim:
        writer.close()
        eventually(lambda: fcntl.ioctl(reader, termios.FIONREAD, bytes(4)) != bytes(4))
        sim.send_signal(signal.SIGTERM)
        assert sim.wait(60) == 0
    numbers = [json.loads(line)["seq"] for line in reader]
    assert numbers == list(range(1, len(numbers) + 1))


def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(FAST, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "standard output: it cannot be written" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", f"{ESCAPE}.toml"),
        ("check", f"{ESCAPE}.vcd"),
        ("check", f"absent{ESCAPE}"),
        ("check", "one", f"two{ESCAPE}"),
        ("replay", f"{ESCAPE}.vcd"),
        ("replay", f"{ESCAPE}.vcd", "--map", "D0=GPIO17"),
        ("install", "--root", ESCAPE, "--dry-run"),
    ],
    ids=ascii,
)
def test_no_name_or_path_can_steer_the_terminal(tmp_path, arguments):
    (tmp_path / f"{ESCAPE}.toml").write_text("panel.pass = 14\n")
    header = f"$timescale 1 us $end $var wire 1 ! {ESCAPE} $end $enddefinitions $end\n"
    (tmp_path / f"{ESCAPE}.vcd").write_text(f"{header}#0 1! #")
    done = tableref(*arguments, cwd=tmp_path)
    printed = done.stdout + done.stderr
    assert "title" in printed
    assert printed.replace("\n", "").isprintable()


def test_a_joined_emoji_and_a_persian_name_are_printed_whole():
    names = ("\U0001f469\u200d\U0001f680", "\u0645\u0647\u200c\u0644\u0642\u0627")
    printed = tableref("sim", "--autoplay", "--fast", "--players", ",".join(names)).stdout
    assert all(name in printed for name in names)
    assert "\ufffd" not in printed
