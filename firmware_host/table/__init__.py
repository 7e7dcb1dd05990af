"""The table file: what is wired where, and how this table likes to play."""
