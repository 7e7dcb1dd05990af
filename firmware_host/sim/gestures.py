"""What a person, or a simulated player in a person's seat, can do at any virtual table."""

from typing import Annotated

from msgspec import Meta, Struct

from firmware_host.games.corrections import Seat
from firmware_host.sim.river import WIDEST


class Gesture(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    """Something done to the virtual pieces. The page sends its class's name, in lower case."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Flick(Gesture, frozen=True):
    angle: Annotated[float, Meta(ge=-WIDEST, le=WIDEST)]
    power: Annotated[float, Meta(ge=0, le=1)]


class Pass(Gesture, frozen=True):
    pass


class Again(Gesture, frozen=True):
    pass


class Barriers(Gesture, frozen=True):
    on: bool


class Simulate(Gesture, frozen=True):
    seat: Seat
    on: bool
