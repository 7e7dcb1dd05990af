"""What the table shows, says and sends. Each is an `Output` of the daemon."""
