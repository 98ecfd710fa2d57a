"""The command that runs the MCP server."""

from typing import Annotated

import typer

from gateway.cli.declaring import help_text

top_level = typer.Typer()

_CONFIG = help_text("只输出给 MCP 客户端用的配置。", "Only print the settings that an MCP client needs.")


@top_level.command(
    help=help_text(
        "MCP 服务，由智能体通过标准输入输出启动。", "The MCP server, which an agent starts over stdio."
    )
)
def mcp(
    context: typer.Context, config: Annotated[bool, typer.Option("--config", help=_CONFIG)] = False
) -> None:
    from gateway.cli import mcp_commands
    from storage.home import Home

    (mcp_commands.print_config if config else mcp_commands.serve)(Home.locate(context.obj))
