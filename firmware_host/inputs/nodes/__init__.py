"""The host's half of the sensor node protocol, without I/O."""
