"""Skills in real processes, under the real tree, on a network of stand-ins."""

import re
import textwrap
from contextlib import asynccontextmanager
from pathlib import Path

import trio
from attrs import evolve

from actors.contracts.world import real_world
from gateway.operations import table
from tests.in_process import NO_DELIVERY, product
from tests.standins.network import virtual_world

DOCS = Path(__file__).parents[3] / "docs" / "reference" / "skills.md"
SETTINGS = f'embedding.provider = "off"\npool.target = 20\n{NO_DELIVERY}'
OPENING = "import os, sys, time\nfrom openbiliclaw.skills import *\nskill = Skill()\n"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", DOCS.read_text(encoding="utf-8"), re.M | re.S)


def write_skill(home, name, code="", *, opening=OPENING, folder=None, instructions=""):
    folder = folder or home / "skills" / name
    folder.mkdir(parents=True, exist_ok=True)
    document = f"---\nname: {name}\ndescription: All about {name}.\n---\n{instructions}"
    (folder / "SKILL.md").write_text(document, encoding="utf-8")
    (folder / "skill.py").write_text(opening + textwrap.dedent(code), encoding="utf-8")
    return folder


@asynccontextmanager
async def skilled(home, hosts=None, settings="", **options):
    """For the `mock_clock` fixture. Time runs as it does outside, and a test can also jump it."""
    trio.lowlevel.current_clock().rate = 1
    spawned, spawn = [], real_world().spawn

    async def noting(command, variables):
        spawned.append(await spawn(command, variables))
        return spawned[-1]

    world = evolve(virtual_world(hosts), spawn=noting)
    written = "" if (home / "config.toml").exists() else SETTINGS + settings
    async with product(home, settings=written, world=world, **options) as app:
        app.spawned = spawned
        yield app
    assert all(process.poll() is not None for process in spawned)


async def enable(app, name, enabled=True):
    return await app(table.SWITCH_SKILL, name=name, enabled=enabled)


async def entry(app, name):
    return next(one for one in (await app(table.SKILLS))["items"] if one["name"] == name)


async def use_tool(app, name, **arguments):
    [tool] = app.tree.skills.roster.running[name].tools
    return await tool.use(tool.arguments(**arguments))


async def appears(path):
    while not path.exists():  # noqa: ASYNC110  Another process makes it.
        await trio.sleep(0.02)
