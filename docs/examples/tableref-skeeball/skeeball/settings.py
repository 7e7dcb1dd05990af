"""The `[skeeball]` section of the table file."""

from typing import Annotated

from msgspec import Meta

from firmware_host.games import Pin, Section

MOST_BALLS = 9


class Hole(Section, frozen=True):
    pin: Pin
    points: Annotated[int, Meta(ge=1, le=100)]


class Settings(Section, frozen=True):
    holes: Annotated[tuple[Hole, ...], Meta(min_length=1, max_length=5)]
    balls: Annotated[int, Meta(ge=1, le=MOST_BALLS)] = MOST_BALLS
