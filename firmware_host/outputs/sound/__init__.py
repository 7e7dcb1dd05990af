"""Makes the table's sounds, and decides when each is played. See docs/sound.md."""
