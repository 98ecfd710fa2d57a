"""The commands and flags for bridge."""

import typer

top_level = typer.Typer()
