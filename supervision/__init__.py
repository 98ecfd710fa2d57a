"""Actors on trio: mailboxes, supervisors, news and snapshots. Knows nothing about the product."""
