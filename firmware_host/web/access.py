"""Who may do what: the checks of Host, Origin and token, and the limit on rate."""

import asyncio
import hmac
import time
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urlsplit

from firmware_host.table.services import Web, is_loopback
from firmware_host.web.addresses import own_names
from firmware_host.web.messages import Headers, Refused
from firmware_host.web.tokens import Keyring, Role


class Allowance:
    """A token bucket. It fills by being asked, so it needs no timer."""

    def __init__(
        self, per_second: float, burst: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._per_second, self._burst, self._clock = per_second, burst, clock
        self._left, self._asked = float(burst), clock()

    def take(self) -> bool:
        now = self._clock()
        self._left = min(self._burst, self._left + (now - self._asked) * self._per_second)
        self._asked = now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class AccessControl:
    """Decides who may watch and who may play, by a request's Host, Origin and token."""

    def __init__(self, web: Web, port: int, keyring: Keyring) -> None:
        self._needs_pairing = web.needs_pairing
        self._names = own_names(web)
        self._keyring = keyring
        # Browsers share cookies between ports, and two tables may share a machine.
        self._cookie = f"tableref-{port}"

    def check_host(self, headers: Headers, reached: str) -> None:
        """`reached` is our end's address. Any other name may be a stranger's, pointed at us."""
        try:
            name = urlsplit(f"//{headers.get('host', '')}").hostname or ""
        except ValueError:
            name = ""
        if not (is_loopback(name) or name in {reached.removeprefix("::ffff:"), *self._names}):
            cure = "Add it to `names` in the table file's [web] section."
            raise Refused(HTTPStatus.FORBIDDEN, f"The table does not go by that name. {cure}")

    def check_origin(self, headers: Headers) -> None:
        """Programs send neither header. A browser tells us which page is asking."""
        host = headers.get("host", "").lower()
        ours = ("", f"http://{host}", f"https://{host}")
        site = headers.get("sec-fetch-site", "")
        if headers.get("origin", "").lower() not in ours or site in ("cross-site", "same-site"):
            raise Refused(HTTPStatus.FORBIDDEN, "Other sites' pages may not use the table.")

    def token_in(self, headers: Headers) -> str:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return token.strip()
        crumbs = (crumb.strip().partition("=") for crumb in headers.get("cookie", "").split(";"))
        return next((value for name, _, value in crumbs if name == self._cookie), "")

    async def role_of(self, token: str) -> Role:
        if token:
            if self._keyring.is_stale():
                await asyncio.to_thread(self._keyring.refresh)
            tokens = self._keyring.in_memory
            if hmac.compare_digest(token.encode(errors="replace"), tokens.watch.encode()):
                return "watch"
            if hmac.compare_digest(token.encode(errors="replace"), tokens.play.encode()):
                return "play"
        if self._needs_pairing:
            cure = "Run `tableref pair` on the table, and scan its code."
            raise Refused(HTTPStatus.UNAUTHORIZED, f"This device is not paired. {cure}")
        return "play"

    def cookie_for(self, token: str) -> str:
        """A cookie, because Safari clears what a script has stored after a week without a visit."""
        days = 400  # The most that browsers allow.
        return f"{self._cookie}={token}; Max-Age={days * 86_400}; Path=/; HttpOnly; SameSite=Strict"
