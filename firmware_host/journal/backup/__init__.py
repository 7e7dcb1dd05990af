"""Moves a whole table to a new card: `tableref backup` and `tableref restore`."""
