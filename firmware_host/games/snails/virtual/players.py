"""The name that the game's `simulated_players` gives for the robots."""

from firmware_host.sim.players import Players

RacePlayers = Players
