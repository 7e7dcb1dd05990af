"""Runs the firmware's main.py as a board would, once the pins have their first levels."""

import world

world.now()
import boot  # noqa: E402, F401
import main  # noqa: E402, F401
