"""For agent hosts that are written in Python."""
