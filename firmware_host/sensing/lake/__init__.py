"""The lake: beams and zone sensors to calls."""
