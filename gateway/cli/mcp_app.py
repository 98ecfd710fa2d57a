"""The command that runs the MCP server."""

import typer

top_level = typer.Typer()
