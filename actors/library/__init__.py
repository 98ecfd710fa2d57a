"""What the user keeps, and what is done in their name."""
