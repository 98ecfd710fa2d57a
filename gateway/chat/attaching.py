"""Gives each channel of a tree the two actors that speak through the operation table."""

from actors.tree import Tree
from gateway.chat.answerer import Answerer
from gateway.chat.herald import Herald
from supervision.supervisor import Child


def attach_chat(tree: Tree) -> None:
    deriving = tree.forgetter.deriving.over
    for name, app in tree.channels.apps.items():
        app.supervisor.add(deriving(Child(f"{name}.answerer", Answerer(tree, app.line).run)))
        app.supervisor.add(deriving(Child(f"{name}.herald", Herald(tree, app.line).run)))
