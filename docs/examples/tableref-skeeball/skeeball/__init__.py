"""Skee-ball for one player: roll each ball up the ramp, and add up the holes that they drop in."""

from skeeball.game import SkeeBall

__all__ = ["SkeeBall"]
