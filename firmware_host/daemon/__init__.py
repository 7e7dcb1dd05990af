"""The loop that owns the state, its start and its standby."""
