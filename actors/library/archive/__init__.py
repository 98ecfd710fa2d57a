"""The link archive."""
