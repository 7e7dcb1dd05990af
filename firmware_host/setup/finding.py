"""One line of the doctor's report."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True, omit_defaults=True):
    subject: str
    status: Literal["ok", "skipped", "failed"]
    detail: str
    cure: str | None = None
