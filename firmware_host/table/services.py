"""The sections for what the table offers to other programs: `[web]`, `[mqtt]` and `[[hooks]]`."""

import re
from ipaddress import ip_address
from typing import Annotated

from msgspec import Meta

from firmware_host.table.section import ARGUMENT, Section

Port = Annotated[int, Meta(ge=0, le=65535)]

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-f]*:[\da-f]*:[\da-f:.]*", re.A | re.I)
_TOPIC = re.compile(r"(?![$/])[^+#]{1,200}(?<![$/])")


class Web(Section, frozen=True):
    enabled: bool = True
    host: str = "127.0.0.1"
    """The address to listen on. Anything but loopback makes every client pair first."""
    port: Port = 8080
    names: tuple[str, ...] = ()
    """Host names that the page may be reached by, beyond the machine's own."""

    def __post_init__(self) -> None:
        # A name would have to be looked up, and the table would stand still meanwhile.
        try:
            ip_address("::1" if self.host == "localhost" else self.host)
        except ValueError:
            cure = 'Write "127.0.0.1" for this machine alone, or "0.0.0.0" for its network.'
            raise ValueError(f"host is not an IP address. {cure}") from None
        if not all(_HOST.fullmatch(name) for name in self.names):
            raise ValueError('names must be bare host names. Write each as "table.lan".')

    @property
    def needs_pairing(self) -> bool:
        """Whether devices need a token.

        Names count too: on loopback, they mean that a proxy brings in the network.
        """
        return bool(self.names) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Mqtt(Section, frozen=True):
    host: str
    port: Port | None = None
    """1883 by default, or 8883 with TLS."""
    username: str | None = None
    password: str | None = None
    password_file: str | None = None
    tls: bool = False
    ca_file: str | None = None
    prefix: str = "tableref"
    discovery: bool = True
    discovery_prefix: str = "homeassistant"

    def __post_init__(self) -> None:
        if not _HOST.fullmatch(self.host):
            raise ValueError('host is not a name or an address. Write only that, as "hub.local".')
        for key in ("prefix", "discovery_prefix"):
            topic = getattr(self, key)
            if not (topic.isprintable() and _TOPIC.fullmatch(topic)):
                cure = 'Write it as "home/tables": no + or #, and no $ or / at either end.'
                raise ValueError(f"{key} cannot start a topic. {cure}")
        secrets = [each for each in (self.password, self.password_file) if each is not None]
        if len(secrets) > 1:
            raise ValueError("there is both a password and a password_file. Delete one.")
        if secrets and not self.username:
            raise ValueError("there is a password but no username. Add the broker's username.")
        if self.ca_file is not None and not self.tls:
            raise ValueError("ca_file is only for TLS. Add tls = true.")

    def __repr__(self) -> str:
        return f"Mqtt(host={self.host!r}, username={self.username!r})"  # Never the password.


class Hook(Section, frozen=True):
    """A program to run on an event. Its arguments may be secret, so they are never shown."""

    on: str
    run: Annotated[tuple[Annotated[str, ARGUMENT], ...], Meta(min_length=1)]
    timeout_s: Annotated[float, Meta(gt=0, le=3600)] = 10

    def __post_init__(self) -> None:
        if not self.run or not self.run[0].strip():
            raise ValueError('`run` names no program. Write it as ["aplay", "cheer.wav"].')
        if " " in self.run[0].partition("/")[0]:
            cure = 'No shell reads it, so list each apart: ["aplay", "cheer.wav"].'
            raise ValueError(f"`run` has a program and its arguments in one item. {cure}")
        if any("\0" in argument for argument in self.run):
            raise ValueError("`run` holds a null character, which no program takes. Remove it.")

    def __repr__(self) -> str:
        return f"Hook(on={self.on!r})"
