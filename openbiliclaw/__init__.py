"""OpenBiliClaw: a local-first content friend for one person."""
