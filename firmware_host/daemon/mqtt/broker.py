"""The link to the broker, on paho's own thread: names, TLS and retries never hold up the loop."""

import asyncio
import logging
import ssl
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from firmware_host.errors import UserError
from firmware_host.table.services import Mqtt

_log = logging.getLogger(__name__)

_KEEPALIVE_S = 30
_LONGEST_RETRY_S = 15
_AT_LEAST_ONCE = 1


class Message(NamedTuple):
    topic: str
    payload: bytes
    retain: bool = False


class Broker:
    """Keeps connecting until it is closed. `on_change` is called on the loop."""

    def __init__(
        self, settings: Mqtt, identity: str, will: Message, on_change: Callable[[], None]
    ) -> None:
        self.connected: bool | None = None
        """None until the first attempt has ended."""
        self._on_change = on_change
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[int, asyncio.Future[None]] = {}
        self._said: str | None = None
        self._closed = False
        port = settings.port or (8883 if settings.tls else 1883)
        self._place = f"MQTT broker {settings.host}:{port}"

        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id=identity)
        if settings.username is not None:
            client.username_pw_set(settings.username, _password(settings))
        if settings.tls:
            client.tls_set_context(_trusting(settings.ca_file))
        client.will_set(will.topic, will.payload, _AT_LEAST_ONCE, will.retain)
        client.reconnect_delay_set(max_delay=_LONGEST_RETRY_S)
        client.on_connect = self._answered
        client.on_connect_fail = self._unreachable
        client.on_disconnect = self._dropped
        client.on_publish = lambda client, data, mid, *_: self._on_loop(self._acknowledged, mid)
        client.connect_async(settings.host, port, _KEEPALIVE_S)
        client.loop_start()

    async def send(self, messages: Iterable[Message]) -> None:
        """Returns when the broker has them all. After a break, paho repeats them in order."""
        receipts = []
        for topic, payload, retain in messages:
            mid = self._client.publish(topic, payload, _AT_LEAST_ONCE, retain).mid
            self._waiting[mid] = self._loop.create_future()
            receipts.append(self._waiting[mid])
        await asyncio.gather(*receipts)

    def close(self, *, with_will: bool) -> None:
        """Does not wait for the thread, which may be stuck on a name or a handshake."""
        self._closed = True
        if not (with_will and self.connected):
            self._client.disconnect()

    def _answered(self, client: Client, data: None, flags: Any, reason: ReasonCode, _: Any) -> None:
        refusal = f"refused ({reason}). Check the username and password under [mqtt]."
        self._on_loop(self._changed, refusal if reason.is_failure else None)

    def _unreachable(self, client: Client, data: None) -> None:
        error = sys.exception()  # paho is handling it, and does not pass it on.
        if isinstance(error, ssl.SSLCertVerificationError):
            why = f"not trusted ({error.verify_message}). Check host and ca_file under [mqtt]."
        else:
            cause = getattr(error, "strerror", None) or error
            why = f"cannot be reached ({cause}). Check host, port and tls under [mqtt]."
        self._on_loop(self._changed, why)

    def _dropped(self, *_: object) -> None:
        self._on_loop(self._hung_up)

    def _on_loop(self, callback: Callable[..., None], *arguments: object) -> None:
        if not self._closed:
            with suppress(RuntimeError):  # The loop has closed just now.
                self._loop.call_soon_threadsafe(callback, *arguments)

    def _acknowledged(self, mid: int) -> None:
        if (receipt := self._waiting.pop(mid, None)) and not receipt.done():
            receipt.set_result(None)

    def _hung_up(self) -> None:
        if self.connected:
            self._changed("lost. If this keeps happening, check that no other table has this name.")
        elif self.connected is None:
            self._changed("hung up without an answer. Check port and tls under [mqtt].")

    def _changed(self, fault: str | None) -> None:
        news = f"{fault} Play goes on, and events will follow." if fault else "connected."
        if news != self._said:
            self._said = news
            _log.log(logging.WARNING if fault else logging.INFO, "%s: %s", self._place, news)
        self.connected = not fault
        self._on_change()


def _password(settings: Mqtt) -> str | None:
    if settings.password_file is None:
        return settings.password
    try:
        with Path(settings.password_file).open(encoding="utf-8-sig") as file:
            return file.readline(4096).removesuffix("\n")
    except (OSError, ValueError) as error:
        # Not even the path is shown: it may be the password, put under the wrong key.
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        cure = "Give the full path of a file that holds the password, and that tableref may read."
        raise UserError("[mqtt] password_file", f"cannot be read ({cause})", cure) from None


def _trusting(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except (OSError, ValueError) as error:
        unreadable = isinstance(error, OSError) and not isinstance(error, ssl.SSLError)
        cause = f"cannot be read ({error})" if unreadable else "holds no certificate"
        cure = "Give the full path of the PEM certificate that signed the broker's."
        raise UserError(f"[mqtt] ca_file {ca_file!r}", cause, cure) from None
