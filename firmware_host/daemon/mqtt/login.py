"""What a table needs in order to connect, read once from the files that `[mqtt]` names."""

import ssl
from pathlib import Path

from firmware_host.errors import UserError
from firmware_host.table.services import Mqtt


class Login:
    def __init__(self, settings: Mqtt, identity: str) -> None:
        self.identity = identity
        self.host = settings.host
        self.port = settings.port or (8883 if settings.tls else 1883)
        self.username = settings.username
        self.password = _password(settings)
        self.tls = _trusting(settings.ca_file) if settings.tls else None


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
        context = ssl.create_default_context(cafile=ca_file)
    except (OSError, ValueError) as error:
        unreadable = isinstance(error, OSError) and not isinstance(error, ssl.SSLError)
        cause = f"cannot be read ({error})" if unreadable else "holds no certificate"
        cure = "Give the full path of the PEM certificate that signed the broker's."
        raise UserError(f"[mqtt] ca_file {ca_file!r}", cause, cure) from None
    # Python 3.13 turns this on, and then refuses an authority made by Mosquitto's own recipe,
    # which has no key usage. The chain, the dates and the host's name are checked without it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
