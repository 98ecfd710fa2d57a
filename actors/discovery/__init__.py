"""Finding candidates: what to ask each source, and which answers to keep."""
