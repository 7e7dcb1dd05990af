"""What a table keeps of its play: the storage, its migrations, results, totals and backups."""
