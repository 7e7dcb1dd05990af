"""The old home of two names that tests/bench imports."""

from firmware_host.sim.physics import Surface, flick

__all__ = ["Surface", "flick"]
