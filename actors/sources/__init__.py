"""Platforms, their paced links, account sync and imports."""
