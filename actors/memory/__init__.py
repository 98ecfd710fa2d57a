"""Recall: finds events, claims and chats by their words."""
