"""An archived page's files."""

from quart import Quart

from actors.tree import Tree


def add_archive_files(app: Quart, tree: Tree) -> None:
    pass
