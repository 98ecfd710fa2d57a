"""Everything the user owns, out of one home and into another."""
