"""A home as one zip file, and back."""
