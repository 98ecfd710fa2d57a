"""Recall: finds whatever is stored by its words, by its meaning and by its links."""
