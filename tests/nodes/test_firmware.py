"""The firmware under real MicroPython, spoken to line by line."""

import socket
import subprocess
from contextlib import closing
from itertools import cycle, pairwise
from random import Random

import pytest

from firmware_host.inputs.nodes.protocol import TICKS, State, prove, write_line
from firmware_host.sim.node import mangle
from tests.nodes.bench import FIRMWARE, Pico
from tests.nodes.tables import KEY
from tests.nodes.terminal import Terminal
from tests.support import eventually, require


@pytest.fixture
def pico(request, tmp_path):
    """A plain Pico, except in the tests that use its radio."""
    pico = Pico(tmp_path, "pico", KEY if {"dial", "radio"} & set(request.fixturenames) else None)
    yield pico
    pico.close()


@pytest.fixture
def usb(pico):
    terminal = Terminal(pico.usb)
    assert terminal.next("node").name == "pico"
    return terminal


@pytest.fixture
def dial(pico, usb):
    streams = []

    def dial():
        streams.append(socket.create_connection(("127.0.0.1", pico.tcp_port)))
        terminal = Terminal(streams[-1])
        terminal.send("hello")
        return terminal, terminal.next("node").challenge

    yield dial
    for stream in streams:
        stream.close()


@pytest.mark.parametrize("source", sorted(FIRMWARE.glob("*.py")), ids=lambda path: path.name)
def test_it_compiles_for_the_pico(source, tmp_path):
    output = tmp_path / "out.mpy"
    subprocess.run([require("mpy-cross"), "-march=armv6m", "-o", output, source], check=True)
    assert output.read_bytes().startswith(b"M")


@pytest.mark.trial
def test_a_pulse_across_the_clocks_wrap_keeps_its_length(pico, usb):
    first = usb.watch(pins="27")
    pico.play((0.012, "pin", 27, edge % 2) for edge in range(200))
    states = usb.states_until(lambda state: state.total == 200)
    times = [state.ticks - change.age_us for state in states for change in state.changes]
    assert [(b - a) % TICKS for a, b in pairwise(times)] == [12_000] * 199
    assert states[-1].ticks < 60_000_000 or first.ticks < 60_000_000


def test_lost_changes_are_sent_again_a_few_to_a_line(pico, usb):
    usb.watch(pins="1,2")
    pico.play((0.001, "pin", 1, edge % 2) for edge in range(31))
    usb.states_until(lambda state: state.total == 31)
    usb.send("resend", n=1)
    again = [s for s in usb.states_until(lambda s: s.changes and s.total == 31) if s.changes]
    assert [(s.total, len(s.changes), s.pins) for s in again] == [
        (13, 12, 4),
        (25, 12, 4),
        (31, 6, 4),
    ]


def test_more_changes_than_it_can_keep_leave_a_gap_and_the_true_levels(pico, usb):
    usb.watch(pins=",".join(map(str, range(20))))
    # As fast as the interrupts can be taken, so that no report comes between.
    pico.play((85e-6, "pin", edge % 20, edge // 20 % 2) for edge in range(1100))
    last = usb.states_until(lambda state: state.total == 1100)[-1]
    assert (last.pins, last.changes) == (0, [])


def test_it_reports_soon_after_a_change_and_slowly_when_idle(pico, usb):
    usb.watch(pins="1", beats="200", idle=600)
    pico.set("pin", 1, 0)
    change = usb.states_until(lambda state: state.changes)[-1]
    edge = change.ticks - change.changes[0].age_us
    beat, idle = ((usb.next("state").ticks - edge) % TICKS for _ in range(2))
    assert beat >= 200_000
    assert idle - beat >= 600_000


@pytest.mark.trial
def test_quadrature_counts_both_ways_and_owns_up_to_missed_edges(pico, usb):
    usb.watch(quad="4/5")
    pico.roll(4, 5, 5000, rate=5000)
    pico.roll(4, 5, -5100, rate=5000)
    assert usb.states_until(lambda state: state.counts == [-100])[-1].lost == []
    pico.play([(0, "pin", 4, 0), (0, "pin", 5, 0)])
    assert usb.states_until(lambda state: state.lost)[-1][-3:-1] == ([-100], [2])


def test_an_as5600_counts_whole_turns_and_says_when_it_is_blind(pico, usb):
    usb.watch(angle="6/7")
    for fault, angle in ((0, 9000), (-1, -5000)):
        pico.set("angle", 6, angle)
        usb.states_until(lambda state, angle=angle: abs((state.counts[0] or 0) - angle) < 4)
        pico.set("magnet", 6, fault)
        usb.states_until(lambda state: state.counts == [None])
        pico.set("magnet", 6, 1)


def test_pull_downs_and_the_battery(pico, usb):
    state = usb.watch(pins="1,2", down="1", battery=28)
    assert (state.pins, state.battery_mv) == (0b100, pytest.approx(2000, abs=2))


def test_the_same_session_keeps_its_counts_and_a_new_one_gets_a_new_boot_id(pico, usb):
    first = usb.watch(quad="4/5")
    pico.roll(4, 5, 7)
    usb.states_until(lambda state: state.counts == [7])
    same, new = usb.watch(quad="4/5"), usb.watch("other", quad="4/5")
    assert (same.boot, same.counts, new.counts) == (first.boot, [7], [0])
    assert new.boot != first.boot


@pytest.mark.parametrize(
    "asked",
    [{"pins": "25"}, {"pins": "1,1"}, {"pins": "x"}, {"quad": "4"}, {"battery": 3}],
    ids=str,
)
def test_pins_that_it_cannot_watch_are_refused(usb, asked):
    usb.send("watch", session="bad", **asked)
    assert usb.next("refuse", "state").why == "pins"
    assert usb.watch(pins="1").pins == 2


def test_noise_neither_stops_it_nor_fills_its_memory(pico, usb):
    rng = Random(2)
    line = write_line("watch", session="x", pins="1")
    noise = b"AT+GCAP\r" + rng.randbytes(3000).replace(b"\r\x03", b"") + b"\x03\x04\x03"
    noise += b"".join(mangle(line, rng)[:-2] + b"\n" for _ in range(100)) + b"x" * 20_000 + b"\n"
    noise += write_line("watch") + write_line("resend", n="x") + write_line("é", a="=")
    pico.usb.sendall(noise)
    assert usb.watch(pins="2").pins == 4


def test_mpremotes_interrupt_stops_it(pico, usb):
    pico.usb.sendall(b"\r\x03")
    assert eventually(lambda: pico.process.poll() is not None)
    assert b"KeyboardInterrupt" in pico.usb.recv(65536)


def test_over_wifi_it_serves_only_a_host_with_its_key(dial):
    host, challenge = dial()
    assert host.watch(pins="1", proof=prove(KEY, challenge)).pins == 2
    for _ in range(5):  # More than it has room for, and none of them displaces the host.
        stranger, fresh = dial()
        for proof in (None, prove("wrong", fresh), prove(KEY, challenge), KEY):
            stranger.send("watch", session="theirs", pins="1", proof=proof)
            assert stranger.next("refuse", "state").why == "key"
    host.send("hello")
    host.next("node")
    assert host.next("state").session == "s"


def test_a_long_key_works(tmp_path):
    key = "ключ" * 20
    pico = Pico(tmp_path, "pico", key)
    try:
        Terminal(pico.usb).next("node")
        with socket.create_connection(("127.0.0.1", pico.tcp_port)) as stream:
            host = Terminal(stream)
            host.send("hello")
            host.send("watch", session="s", proof=prove(key, host.next("node").challenge))
            assert isinstance(host.next("refuse", "state"), State)
    finally:
        pico.close()


@pytest.mark.trial
def test_over_wifi_it_stops_sending_to_a_silent_host_but_counts_on(pico, dial):
    host, challenge = dial()
    host.watch(quad="4/5", proof=prove(KEY, challenge))
    pico.roll(4, 5, 400)
    assert [host.next("state").seq for _ in range(11)] == list(range(2, 13))
    host.stream.settimeout(0.6)
    with pytest.raises(TimeoutError):
        host.next("state")
    host.stream.settimeout(30)
    host.send("ack")
    assert host.next("state").counts[0] > 100


@pytest.fixture
def radio(pico):
    """Changes the network, and says whether the board is on it so many seconds later."""

    def joined_after(seconds, network):
        pico.set("wifi", 0, network)
        pico.play([(0.02, "skip", 0, seconds * 1_000_000), (0.02, "pin", 1, next(levels))])
        # Reports come from the same loop, so two of them show that it has seen the new time.
        usb.states_until(lambda state: state.changes)
        usb.next("state")
        usb.send("hello")
        return "ip" in usb.fields("node")

    usb, levels = Terminal(pico.usb), cycle((0, 1))
    usb.watch(pins="1", idle=50)
    return joined_after


JOINING, NO_ADDRESS, JOINED, NO_NETWORK, DRIVER_ERROR = 1, 2, 3, -2, -9


def test_it_joins_again_after_losing_its_network(radio):
    assert radio(60, JOINED)
    assert not radio(1, NO_NETWORK)
    assert not radio(5, JOINED)
    assert radio(15, JOINED)


@pytest.mark.parametrize("network", [JOINING, NO_ADDRESS, NO_NETWORK, DRIVER_ERROR])
def test_a_join_that_stalls_or_fails_is_tried_again(radio, network):
    assert not radio(20, network)
    assert not radio(20, network)
    assert radio(20, JOINED)


def test_a_plain_pico_has_no_sockets(tmp_path):
    pico = Pico(tmp_path, "pico")
    with closing(pico):
        (pico.folder / "ports.py").write_text("import socket")
        pico.reboot()
        assert pico.process.wait(60) == 1
        assert b"ImportError: no module named 'socket'" in pico.usb.recv(65536)
