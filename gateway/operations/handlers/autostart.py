"""Whether the daemon starts at login, and the switch for that."""

import importlib
import os
import sys
from pathlib import Path

from actors.tree import Tree
from gateway.operations import install_shapes as shapes
from gateway.operations.autostart.installation import Installation
from gateway.operations.autostart.launchd import LaunchAgent
from gateway.operations.autostart.starter import Starter
from gateway.operations.autostart.systemd import UserUnit
from gateway.operations.autostart.windows import RunKey
from gateway.operations.shapes import Nothing


async def status(tree: Tree, _: Nothing) -> shapes.Autostart:
    return await _installation(tree).status()


async def apply(tree: Tree, request: shapes.AutostartSwitch) -> shapes.Autostart:
    return await _installation(tree).switch(on=request.enabled)


def _installation(tree: Tree) -> Installation:
    world = tree.around.world
    starter: Starter
    if sys.platform == "win32":
        starter = RunKey(world, importlib.import_module("winreg"))
    elif sys.platform == "darwin":
        starter = LaunchAgent(world, os.getuid(), tree.home.start_log)
    else:
        starter = UserUnit(world)
    return Installation(world, starter, Path(sys.executable), tree.home)
