"""Vroom Vroom in the simulator, which alone loads this."""
