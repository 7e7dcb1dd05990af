"""Turtle Splash! in the simulator, which alone loads this."""
