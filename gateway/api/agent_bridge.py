"""The agent bridge over HTTP."""

from quart import Quart

from actors.tree import Tree


def add_agent_bridge(app: Quart, tree: Tree) -> None:
    pass
