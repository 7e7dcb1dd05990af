"""The API, as a program uses it."""

import json
import re
import socket as sockets
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from firmware_host.table.schema import Kiosk, Sound
from firmware_host.table.services import Mqtt
from firmware_host.web.live import MOST_VIEWERS
from tests.support import ROOT, TABLE, tableref
from tests.web.served import PATIENCE_S, hear, wait_until


def act(socket, action, **fields):
    socket.send(json.dumps({"action": action, **fields}))


def test_everything_comes_first_and_then_only_what_changed(serve):
    table = serve()
    with table.socket() as socket:
        first = json.loads(socket.recv(PATIENCE_S))
        assert first.keys() >= {"role", "table", "game", "scene", "leds", "faults"}
        assert first["game"] == table.json("/api/state")["game"]
        act(socket, "press", button="three")
        while "game" not in (news := json.loads(socket.recv(PATIENCE_S))):
            pass
    assert not news.keys() & {"table", "faults"}
    assert news["game"]["facts"] == {"flips": 3}
    assert news["events"][-1]["event"] == "turtle_landed"


@pytest.mark.trial
def test_a_quiet_table_sends_a_heartbeat_and_is_left_alone_once_unwatched(serve):
    table = serve()
    daemon = table.daemon
    before = list(daemon._outputs)
    with table.socket() as socket:
        assert "{}" in (socket.recv(PATIENCE_S) for _ in range(4))
    wait_until(lambda: list(daemon._outputs) == before)


def test_nonsense_gets_an_error_and_play_goes_on(serve):
    nonsense = [
        "",
        "[]",
        "{}",
        b"\xff",
        b'{"\xff": 1}',
        '{"a":' + "[" * 4000,
        '{"action": "power_off"}',
        '{"action": "press", "button": "five"}',
        '{"action": "flip", "animal": "\\ud800"}',
        '{"action": "set_ball", "player": 9, "row": 1, "space": 1}',
        '{"virtual": {}}',
    ]
    with serve().socket() as socket:
        for message in nonsense:
            socket.send(message)
            assert hear(socket, "error")
        act(socket, "press", button="pass")
        assert hear(socket, "events")[-1]["event"] == "turn_started"


@pytest.mark.parametrize(
    ("messages", "code"), [([" " * 4097], 1009), (['{"inputs": false}'] * 5000, 1008)]
)
def test_too_large_or_too_many_closes_the_socket(serve, messages, code):
    def talk(socket):
        for message in messages:
            socket.send(message)
        hear(socket, "nothing more")

    with serve().socket() as socket, pytest.raises(ConnectionClosed) as closed:
        talk(socket)
    assert closed.value.rcvd.code == code


@pytest.mark.trial
def test_devices_and_requests_are_limited(serve):
    table = serve()
    with ExitStack() as stack:
        for socket in [stack.enter_context(table.socket()) for _ in range(MOST_VIEWERS)]:
            hear(socket, "role")
        with pytest.raises(InvalidStatus, match="503"):
            table.socket()
    wait_until(lambda: any(table.get("/nothing").status == 429 for _ in range(500)))


def test_a_stalled_browser_holds_up_neither_play_nor_the_exit(serve):
    table = serve()
    small = sockets.socket()
    small.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 1024)
    small.connect(("127.0.0.1", table.port))
    with small:
        small.sendall(
            b"GET /api/live HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
            b"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        assert b" 101 " in small.recv(20)
        with table.socket(max_size=None) as healthy:
            hear(healthy, "role")
            for letter in "abcdefghijkl":  # More than the kernel will buffer.
                table.daemon.report_fault("test", "bulk", letter * 400_000)
                assert hear(healthy, "faults")[0]["message"][0] == letter
            act(healthy, "press", button="pass")
            assert hear(healthy, "game")["state"]["player"] == 2
        table.stop()


@pytest.mark.parametrize(("action", "fields"), [("set_turn", {"player": 2}), ("forget_lake", {})])
def test_a_kiosk_takes_no_corrections(serve, action, fields):
    with serve({"kiosk": Kiosk(enabled=True)}).socket() as socket:
        act(socket, action, **fields)
        assert hear(socket, "error") == "A kiosk takes no corrections."


def test_the_menu_is_opened_and_closed_except_on_a_kiosk(serve, tmp_path):
    table = serve()
    for wanted in (True, True, False, False):
        table.tap("set_menu", open=wanted)
        assert table.json("/api/state")["scene"]["menu"] == wanted
    kiosk = serve({"kiosk": Kiosk(enabled=True)}, journal=tmp_path / "other/journal.sqlite")
    with kiosk.socket() as socket:
        act(socket, "set_menu", open=True)
        assert "own panel" in hear(socket, "error")


def test_a_kiosks_visitors_cannot_set_its_volume(serve):
    with serve({"kiosk": Kiosk(enabled=True), "sound": Sound(enabled=True)}).socket() as socket:
        act(socket, "set_volume", volume=4)
        assert "table file" in hear(socket, "error")


def test_words_are_in_the_language_asked_for_unless_the_table_has_its_own(serve, tmp_path):
    free, fixed = serve(), serve({"language": "de"}, journal=tmp_path / "other/journal.sqlite")
    asked = [(free, ""), (free, "?language=cy,fr-CA"), (fixed, "?language=fr")]
    states = [table.json(f"/api/state{query}") for table, query in asked]
    assert [state["language"] for state in states] == ["en", "fr", "de"]
    assert len({state["scene"]["caption"] for state in states}) == 3
    assert states[0]["game"]["state"] == states[1]["game"]["state"]


def test_the_brokers_password_stays_at_home(serve):
    table = serve({"mqtt": Mqtt("localhost", username="table", password="hunter2")})
    for path in ("/api/state", "/api/last-minutes.vcd"):
        response = table.get(path)
        assert response.status == 200
        assert b"hunter2" not in response.body


def test_games_and_events_are_read_a_page_at_a_time(serve):
    table = serve()
    table.tap("new_game", game="snails", level="lights", players=[{}, {"name": "Cy"}])
    wait_until(lambda: len(table.json("/api/games")) == 2)
    (latest,) = table.json("/api/games?limit=1")
    assert (latest["game"], latest["names"], latest["places"]) == ("snails", ["Red", "Cy"], None)
    assert [past["game"] for past in table.json(f"/api/games?before={latest['seq']}")] == ["turtle"]
    (event,) = table.json(f"/api/events?after={latest['seq'] - 1}&limit=1")
    assert event["event"] == "game_started"
    for query in ("limit=0", "limit=x", f"after={2**70}", "befor=1"):
        assert table.get(f"/api/games?{query}").status == 400


def test_games_say_which_were_played_and_which_is_on_the_table(serve):
    table = serve()
    table.tap("new_game", game="snails", level="lights", players=[{}, {}])
    table.tap("press", button="two")
    games = [(each["played"], each["playing"]) for each in table.json("/api/games")]
    assert games == [(True, True), (False, False)]


def test_the_last_minutes_replay(serve, tmp_path):
    table = serve()
    table.perform(table.world.panel.press("two"))
    (tmp_path / "saved.vcd").write_bytes(table.get("/api/last-minutes.vcd").body)
    replayed = tableref("replay", tmp_path / "saved.vcd", "--table", TABLE, "--json").stdout
    assert "edge" in [json.loads(line).get("zone") for line in replayed.splitlines()]


def test_only_the_pages_own_files_are_served_and_only_by_get(serve):
    table = serve()
    assert "default-src 'self'" in table.get("/").headers["Content-Security-Policy"]
    for path in ("/../tokens.py", "/%2e%2e/tokens.py", "/art", "/api/nothing"):
        assert table.get(path).status == 404
    assert table.get("/api/state", "DELETE").status == 501


def test_the_docs_name_every_route_and_part(serve):
    source = "".join(path.read_text() for path in (ROOT / "firmware_host/web").glob("*.py"))
    state = serve().json("/api/state")
    actions = [action for game in state["table"]["games"] for action in game["actions"]]
    names = {*re.findall(r'"(/api/[\w.-]+)"', source), *state, *state["table"], *actions}
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []
