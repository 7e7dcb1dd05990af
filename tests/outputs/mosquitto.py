"""A real broker on loopback, and somebody listening to it."""

import getpass
import json
import select
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support import eventually, free_port, require

USER, PASSWORD = "museum", "sn4il-s3cret"
SILENCE = object()


class Mosquitto:
    """`port` is open to all. After `add_guarded_port`, another wants TLS and a password."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.port = free_port()
        self._process = None
        self._settings = [
            "per_listener_settings true",
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_location {folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
        ]

    def add_guarded_port(self):
        """Gives the port, and the certificate to trust, which is for 127.0.0.1 alone."""
        key, certificate, users = (self.folder / name for name in ("key", "cert.pem", "users"))
        make = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
        make += " -addext subjectAltName=IP:127.0.0.1"
        for command in (
            [require("openssl"), *make.split(), "-keyout", key, "-out", certificate],
            [require("mosquitto_passwd"), "-c", "-b", users, USER, PASSWORD],
        ):
            subprocess.run(command, check=True, capture_output=True)
        port = free_port()
        self._settings += [f"listener {port} 127.0.0.1", f"password_file {users}"]
        self._settings += [f"certfile {certificate}", f"keyfile {key}"]
        self.stop()
        self.start()
        return port, certificate

    def configure(self, *settings):
        """Restart with more settings. They apply to the port that was added last."""
        replaced = {each.split()[0] for each in settings} - {"listener"}
        self._settings = [each for each in self._settings if each.split()[0] not in replaced]
        self._settings += settings
        self.stop()
        self.start()

    def start(self):
        config = self.folder / "mosquitto.conf"
        config.write_text("\n".join(self._settings) + "\n")
        command = [require("mosquitto"), "-c", config]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert any("running" in line for line in self._process.stderr), "Mosquitto did not start"

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self, forget=False):
        if self._process:
            # Mosquitto can miss a signal that comes just as it starts.
            eventually(lambda: self._process.terminate() or self._process.poll() is not None)
            self._process.communicate()
            self._process = None
        if forget:
            (self.folder / "mosquitto.db").unlink()


class Listener:
    """With a lasting session, the broker keeps messages for it while it is reconnecting."""

    def __init__(self, port, name, *, lasting=True, user=None):
        self.messages = []
        subscribed = []
        client = self._client = Client(CallbackAPIVersion.VERSION2, name, clean_session=not lasting)
        client.username_pw_set(user, user and PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda client, data, message: self.messages.append(message)
        client.reconnect_delay_set(0.05, 0.05)
        client.connect("127.0.0.1", port)
        client.loop_start()
        eventually(lambda: subscribed)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def say(self, topic, text):
        self._client.publish(topic, text, qos=1).wait_for_publish()

    def texts(self, topic):
        return [each.payload.decode() for each in self.messages if each.topic == topic]

    def objects(self, topic):
        return [json.loads(text) for text in self.texts(topic)]

    def wait_for(self, topic, text):
        eventually(lambda: self.texts(topic)[-1:] == [text])


@contextmanager
def doorman(port, answer):
    """Stands in for other brokers, in front of the one on `port`. Gives its own port.

    `answer` gets the MQTT version (3, 4 for 3.1.1, or 5) and whether there is a will. It returns
    the bytes to send before hanging up, `SILENCE`, or None to let the client through.
    """

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connect = self.request.recv(4096)
            version, flags = connect.replace(b"MQIsdp", b"MQTT").partition(b"MQTT")[2][:2]
            refusal = answer(version, bool(flags & 4))
            if refusal is SILENCE:
                self.request.recv(4096)
                return
            if refusal is not None:
                self.request.sendall(refusal)
                return
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as broker:
                broker.sendall(connect)
                other = {broker: self.request, self.request: broker}
                while data := (ready := select.select(other, [], [])[0][0]).recv(4096):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
