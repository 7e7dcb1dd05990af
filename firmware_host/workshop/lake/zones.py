"""The old home of a name that tests/workshop/wiring/test_plugging.py imports."""

from firmware_host.sim.physics import distance_to_segment

__all__ = ["distance_to_segment"]
