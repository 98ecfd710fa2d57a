"""Turns texts into vectors, with the built-in model or a server, and keeps them."""
