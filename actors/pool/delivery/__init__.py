"""What is brought to the user outside the feed: delights, the day's picks and collections."""
