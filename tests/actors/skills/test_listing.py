"""Finding skills without running them, and what a skill may not be or claim."""

import os
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.skills.manifest import parse
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.skills.skilled import enable, entry, skilled, use_tool, write_skill

TOOL = """
    from . import helper
    @skill.tool
    def whose() -> str:
        "Says whose it is."
        return helper.OWNER
"""


def write_with_helper(home, owner, folder=None):
    folder = write_skill(home, "tides", TOOL, folder=folder)
    helper = f"open({str(home / owner)!r}, 'w').close()\nOWNER = {owner!r}"
    (folder / "helper.py").write_text(helper, encoding="utf-8")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A distribution, as pip leaves one."""
    site = tmp_path / "site-packages"
    write_with_helper(tmp_path, "package", site / "seaside" / "tides")
    (site / "seaside" / "__init__.py").write_text(
        f"open({str(tmp_path / 'parent')!r}, 'w')", encoding="utf-8"
    )
    (info := site / "seaside-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: seaside\nVersion: 1.0\n", encoding="utf-8")
    points = "[openbiliclaw.skills]\ntides = seaside.tides\nlost = not_installed\n"
    (info / "entry_points.txt").write_text(points, encoding="utf-8")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([os.environ["PYTHONPATH"], str(site)]))


async def test_an_entry_points_skill_runs_only_once_enabled_and_never_in_our_process(
    tmp_path, mock_clock, installed
):
    async with skilled(tmp_path) as app:
        tides = await entry(app, "tides")
        assert (tides["origin"], tides["state"], tides["description"]) == (
            "package",
            "off",
            "All about tides.",
        )
        assert "not_installed was not found" in (await entry(app, "lost"))["problem"]
        assert app.spawned == [] and not (tmp_path / "parent").exists()
        await enable(app, "tides")
        # A folder that takes its name afterwards has not been trusted.
        write_with_helper(tmp_path, "folder")
    async with skilled(tmp_path) as app:
        assert await use_tool(app, "tides") == "package"
        states = [
            (one["origin"], one["state"])
            for one in (await app(table.SKILLS))["items"]
            if one["name"] == "tides"
        ]
        assert states == [("package", "on"), ("folder", "unusable")]
    assert "seaside" not in sys.modules and not (tmp_path / "folder").exists()


async def test_a_folders_code_runs_only_once_enabled_and_its_process_ends_when_idle(tmp_path, mock_clock):
    write_with_helper(tmp_path, "folder")
    async with skilled(tmp_path) as app:
        assert (await entry(app, "tides"))["state"] == "off" and not (tmp_path / "folder").exists()
        await enable(app, "tides")
        assert [await use_tool(app, "tides") for _ in range(2)] == ["folder"] * 2
        _, serving = app.spawned
        await entry(app, "tides")
        mock_clock.jump(301)
        await serving.wait()
        assert await use_tool(app, "tides") == "folder"


async def test_a_skill_cannot_take_a_name_or_host_or_declare_what_cannot_work(tmp_path, mock_clock):
    def site(arguments):
        return f"skill.source('Mine', {arguments}).popular(lambda web: [])"

    async with skilled(tmp_path) as app:
        for name in ("search", "bilibili", "hn", "web", "keeper"):
            write_skill(tmp_path, name, "skill.evaluator(lambda item: 0)")
            with pytest.raises(Refusal, match="is taken"):
                await app(table.NEW_SKILL, name=name)
        added = [one for one in (await app(table.SKILLS))["items"] if one["origin"] == "folder"]
        assert [one["state"] for one in added] == ["unusable"] * 5
        with pytest.raises(Refusal, match="is taken"):
            await enable(app, "bilibili")
        for name in ("../out", "A", "a b", "x" * 31, ""):
            with pytest.raises(Refusal, match="cannot name a skill"):
                await app(table.NEW_SKILL, name=name)
        assert app.spawned == []
        for code, why in {
            site("'https://space.bilibili.com'"): "belongs to Bilibili",
            site("'https://mine.example', hosts=['ycombinator.com']"): "belongs to Hacker News",
            site("'https://mine.example', hosts='mine.example'"): "hosts such as",
            site("'ftp://mine.example'"): r"an http\(s\) address",
            "": "adds nothing",
            "skill = None": r"needs `skill = Skill\(\)`",
            "@skill.tool\ndef f(x): 'Does it.'": "must be annotated",
            "@skill.tool\ndef f(x: int): pass": "needs a docstring",
            "@skill.evaluator\nasync def f(item): pass": "not async",
        }.items():
            write_skill(tmp_path, "mine", code)
            with pytest.raises(Refusal, match=why):
                await enable(app, "mine")
        assert "mine" not in app.tree.supplies


@pytest.mark.parametrize(
    ("document", "why"),
    [
        ("\ufeff---\r\nname: mine\r\ndescription: >\r\n  潮汐\r\n---\r\n".encode(), None),
        ("---\nname: mine\ndescription: 潮汐\n---".encode("gb18030"), None),
        (b"# Mine", "must begin with a name"),
        (b"---\nname: mine\ndescription: [a]\n---", "must begin with a name"),
        (b"---\nname: mine\ndescription: a: b\n---", "Put quotes"),
        (b"---\nname: other\ndescription: a\n---", "must be mine"),
        (b"x" * 40_000, "over 32 kB"),
        (None, "Cannot read SKILL.md"),
    ],
    ids=range(8),
)
async def test_skill_md_as_people_save_it(tmp_path, mock_clock, document, why):
    path = write_skill(tmp_path, "mine") / "SKILL.md"
    path.write_bytes(document) if document else path.unlink()
    async with skilled(tmp_path) as app:
        mine = await entry(app, "mine")
    assert why in mine["problem"] if why else (mine["problem"], mine["description"]) == (None, "潮汐")


@given(
    st.lists(st.sampled_from([*"\n :-[]{}&*!|>'\"?\\\x00", "!!python/name:os.system ", "\\U99999999", "a"]))
)
def test_any_front_matter_is_read_or_refused(pieces):
    with suppress(Refusal):
        manifest = parse(f"---\nname: mine\ndescription: {''.join(pieces)}\n---\n", "mine")
        assert manifest.description.en.isprintable() and manifest.description.en
