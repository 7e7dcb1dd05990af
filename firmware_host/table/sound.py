"""The `[sound]` section."""

from typing import Annotated

from msgspec import Meta

from firmware_host.table.pins import Pin
from firmware_host.table.section import Section

LOUDEST = 4
Volume = Annotated[int, Meta(ge=0, le=LOUDEST)]
_Setting = Annotated[str, Meta(min_length=1, max_length=1000)]


class Sound(Section, frozen=True):
    enabled: bool = False
    """There is a speaker."""
    buzzer: Pin | None = None
    volume: Volume = 3
    device: _Setting = "default"
    """The speaker, as ALSA names it."""
    voice: _Setting | None = None
    """One of espeak-ng's voices. By default, that of the language."""
    piper: _Setting | None = None
    """The file of a Piper voice."""
    recordings: _Setting | None = None
    """The folder of a family's own recordings."""

    def __post_init__(self) -> None:
        for key in ("device", "voice", "piper", "recordings"):
            if not (getattr(self, key) or "").isprintable():
                raise ValueError(f"{key} has a character that cannot be printed. Type it again.")
        for key, example in (("piper", "voice.onnx"), ("recordings", "recordings")):
            if not (getattr(self, key) or "/").startswith("/"):
                raise ValueError(f'{key} is not a full path. Write "/etc/tableref/{example}", say.')

    @property
    def audible(self) -> bool:
        return self.enabled or self.buzzer is not None
