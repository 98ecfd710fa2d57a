"""Carries a forgetting through everything that is stored or remembered."""
