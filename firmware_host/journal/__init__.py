"""What a table keeps of its play: the storage, the results and totals, and backups."""
