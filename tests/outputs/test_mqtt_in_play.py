"""What a real Mosquitto hears when a game is taken back, or a journal comes back."""

import asyncio
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from firmware_host.daemon.start import RunOptions
from firmware_host.games.table_actions import NewGame, entrants
from firmware_host.journal import store
from firmware_host.moves import Pressed
from firmware_host.outputs.mqtt import publish
from firmware_host.sim.world import open_world
from firmware_host.table.loading import load_table
from firmware_host.table.services import Mqtt
from tests.journal.damage import unreadable
from tests.outputs.mosquitto import Listener, Mosquitto
from tests.support import TABLE, eventually


class Rig:
    """A table on a real loop, its broker, and somebody who listens there."""

    def __init__(self, port, journal):
        self.journal, self.listener = journal, Listener(port, "listener")
        self._table = replace(load_table(TABLE), name="pond", mqtt=Mqtt("127.0.0.1", port=port))

    def run(self, script):
        async def running():
            session = RunOptions("turtle", 2, "referee", journal=self.journal)
            with open_world(self._table, session, asyncio.get_running_loop()) as world:
                async with publish(world.daemon):
                    await self.until(world.daemon, player=1)
                    await script(world.daemon)
                    world.daemon.close()

        asyncio.run(running())

    async def until(self, daemon, **fields):
        """Wait for the retained state to be up to date, and to have these fields."""

        def stated():
            states = self.listener.objects("tableref/pond/state")
            return states and states[-1].items() >= (fields | {"seq": daemon.seq}).items()

        await asyncio.to_thread(eventually, stated)

    async def press(self, daemon, button, **fields):
        daemon.tap(Pressed(button))
        await self.until(daemon, **fields)


@pytest.fixture
def rig(tmp_path):
    broker = Mosquitto(tmp_path / "broker")
    broker.start()
    rig = Rig(broker.port, tmp_path / "state" / "journal.sqlite")
    yield rig
    rig.listener.close()
    broker.stop()


def test_the_state_follows_a_game_that_undo_brings_back(rig):
    async def script(daemon):
        await rig.press(daemon, "pass", player=2)
        daemon.tap(NewGame("snails", "lights", entrants(3)))
        await rig.until(daemon, game="snails", player=1)
        await rig.press(daemon, "undo", game="turtle", player=2)

    rig.run(script)
    state = rig.listener.objects("tableref/pond/state")[-1]
    assert (state["title"], state["level"], len(state["names"])) == ("Turtle Splash!", "referee", 2)


def test_a_journal_that_comes_back_is_followed_without_repeating_its_past(rig):
    rig.run(lambda daemon: rig.press(daemon, "pass", player=2))
    past = len(list(store.events(rig.journal)))

    async def script(daemon):
        outage.close()
        await rig.press(daemon, "pass", player=2, faults=[])

    with ExitStack() as outage:
        outage.enter_context(unreadable(rig.journal))
        rig.run(script)
    heard = rig.listener.objects("tableref/pond/event")
    stored = [record for _, record in store.events(rig.journal)]
    assert heard[past] == stored[past] | {"seq": 1, "saved": False}
    assert [each for each in heard if "saved" not in each] == stored
