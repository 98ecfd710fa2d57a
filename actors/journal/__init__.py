"""Events in, and what they say about the user."""
