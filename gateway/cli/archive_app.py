"""The commands and flags for archives."""

import typer

from gateway.cli.declaring import group

top_level = typer.Typer()
archives = group("查看和处理存档任务。", "See and settle archive tasks.")
