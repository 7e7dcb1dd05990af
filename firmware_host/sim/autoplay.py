"""The old home of names that the command line and some tests import."""

from firmware_host.sim.players import autoplay, play_again, players_of

__all__ = ["autoplay", "play_again", "players_of"]
