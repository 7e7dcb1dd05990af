"""Puts each way in which a broker can fail us into words: the cause, and then the cure."""

import ssl

from firmware_host.daemon.mqtt.connection import (
    HUNG_UP,
    SILENT,
    TOO_LARGE,
    UNREADABLE,
    WANTS_CERTIFICATE,
    Ending,
)

SAME_NAME = (
    "The MQTT broker keeps dropping this table, as it does when another table has the same name. "
    "Give each table its own `name` in its table file. Events are kept, and will follow."
)

_LOG = "The broker's log may say why."
_LOGIN = "Check the username and password under [mqtt]."
_WAIT = "The settings are not at fault. If it lasts, look at the broker's log."
_RETAIN = "Turn on retained messages at the broker (in Mosquitto, `retain_available true`)."
_QOS = "Allow QoS 1 at the broker (in Mosquitto, `max_qos 1` or more)."
_SIZE = "Raise its limit on size (in Mosquitto, `message_size_limit` and `max_packet_size`)."
_MOVED = "Put the new broker's host and port under [mqtt]."
_REFUSALS = {
    "Bad user name or password": _LOGIN,
    "Not authorized": _LOGIN,
    "Server unavailable": _WAIT,
    "Server busy": _WAIT,
    "Quota exceeded": _WAIT,
    "Connection rate exceeded": _WAIT,
    "Banned": "Ask whoever runs the broker to lift the ban.",
    "Client identifier not valid": "Let the broker accept client IDs that start with `tableref`.",
    "Use another server": _MOVED,
    "Server moved": _MOVED,
}
_WILL_REFUSALS = {"Retain not supported": _RETAIN, "QoS not supported": _QOS, TOO_LARGE: _SIZE}

_NAME = "Set host under [mqtt] to a name in the broker's certificate, or make one for this host."
_WEAK = "Make the certificates again, with SHA-256 and keys of 2048 bits or more."
_SIGNER = "Set ca_file under [mqtt] to the certificate of the authority that signed the broker's."
_NO_AUTHORITY = "Make the authority's certificate again, as one that may sign others (CA:TRUE)."
_CERTIFICATES = {  # By OpenSSL's X509_V_ERR numbers, which `ssl` does not name.
    2: f"{_SIGNER} Put the whole chain in that file, up to its root.",
    7: f"{_SIGNER} The one that is there has the right name but another key.",
    9: "Set this table's clock, or wait until the network has set it.",
    10: "Renew the broker's certificate or its authority's, unless this table's clock is wrong.",
    18: f"{_SIGNER} If it is so already, make the two again with different subjects.",
    19: _SIGNER,
    20: _SIGNER,
    21: _SIGNER,
    26: "Make the broker's certificate again, as one for a server (serverAuth).",
    62: _NAME,
    64: _NAME,
    66: _WEAK,
    67: _WEAK,
    68: _WEAK,
    79: _NO_AUTHORITY,
}


def not_connected(ending: Ending) -> str:
    if isinstance(ending, ssl.SSLCertVerificationError):
        cure = _CERTIFICATES.get(ending.verify_code, "Make the broker's certificate again.")
        return f"not trusted ({ending.verify_message.rstrip('.')}). {cure}"
    if isinstance(ending, ssl.SSLError | ConnectionResetError):
        return f"hung up ({ending.strerror}). Check port and tls under [mqtt]. {_LOG}"
    if isinstance(ending, OSError):
        cause = ending.strerror or ending
        return f"cannot be reached ({cause}). Check host, port and tls under [mqtt]."
    if ending in (HUNG_UP, UNREADABLE):
        return f"hung up without an answer. Check port and tls under [mqtt]. {_LOG}"
    if ending == WANTS_CERTIFICATE:
        cure = "Give it a port that takes a password (in Mosquitto, `require_certificate false`)."
        return f"wants a client certificate, and a table has none. {cure}"
    if ending == SILENT:
        return f"does not answer. Check host and port under [mqtt]. {_LOG}"
    if ending in _WILL_REFUSALS:
        return f"refused the table's last will ({ending}). {_WILL_REFUSALS[ending]}"
    return f"refused ({ending}). {_REFUSALS.get(ending, _LOG)}"


def will_refused(ending: Ending, topic: str) -> str:
    """For a broker that takes the table only when it leaves no will."""
    if ending in (HUNG_UP, UNREADABLE):
        return f"refused the table's last will. {_RETAIN} {_QOS} Let the table write to {topic}."
    return f"refused the table's last will ({ending}). Let it write to {topic} in the broker's ACL."


def denied(reason: str, topics: str) -> str:
    """Like `SAME_NAME`, this is a fault. Recordings hold those, so it names no host or user."""
    if reason == "Not authorized":
        cure = f"Add `topic write {topics}` for the table's user to the broker's ACL."
    else:
        cure = _SIZE if reason in (TOO_LARGE, UNREADABLE) else _LOG
    return f"The MQTT broker denies messages to {topics} ({reason}). {cure}"
