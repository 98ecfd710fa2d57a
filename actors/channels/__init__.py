"""Chat apps: one connection to each, who its owner is, and what waits to be answered or delivered."""
