"""What worked and what failed, for the next run to know."""
