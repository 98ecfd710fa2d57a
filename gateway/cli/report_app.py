"""The commands and flags for report."""

import typer

top_level = typer.Typer()
