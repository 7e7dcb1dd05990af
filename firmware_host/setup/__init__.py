"""Taking a new Pi to its first game: the table file, the pins and the boot settings."""
