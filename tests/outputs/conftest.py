import pytest

from tests.outputs.mosquitto import Listener, Mosquitto


@pytest.fixture
def broker(tmp_path):
    broker = Mosquitto(tmp_path / "broker")
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture
def listen(broker):
    listeners = []

    def listen(**options):
        listeners.append(Listener(broker.port, f"listener{len(listeners)}", **options))
        return listeners[-1]

    yield listen
    for listener in listeners:
        listener.close()
