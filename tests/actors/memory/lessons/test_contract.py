"""One contract for the stand-in and for the real server, which runs if `OPENVIKING_SERVER` names its executable."""

import httpx
import pytest

from actors.contracts.world import real_world
from gateway.operations import table
from tests.actors.memory.lessons.learning import sharing_with, texts
from tests.in_process import product
from tests.real_openviking import EXECUTABLE, real_openviking
from tests.standins.network import on_socket
from tests.standins.openviking import KEYS, ROOT_KEY, StandInOpenViking

SKILL = "---\nname: tides\ndescription: Tide tables for harbours\n---\nAsk which harbour.\n"
EVERYWHERE = ["viking://~/memories", "viking://~/skills", "viking://resources/crew"]


@pytest.fixture(params=["stand-in", "real"])
def server(request, tmp_path_factory):
    if request.param == "stand-in":
        with on_socket(StandInOpenViking()) as url:
            yield url, KEYS
    elif EXECUTABLE:
        with real_openviking(tmp_path_factory.mktemp("openviking")) as running:
            yield running
    else:
        pytest.skip("set OPENVIKING_SERVER to the path of openviking-server")


async def held(url, key, words):
    """By URI, the files with these words that this user can see, once all are indexed."""
    async with httpx.AsyncClient(
        base_url=url, headers={"X-API-Key": key}, trust_env=False, timeout=120
    ) as http:
        (await http.post("/api/v1/system/wait", json={})).raise_for_status()
        asked = {"query": words, "target_uri": EVERYWHERE, "level": 2, "read_content": True, "limit": 50}
        found = (await http.post("/api/v1/search/find", json=asked)).raise_for_status().json()["result"]
    hits = [hit for kind in ("memories", "resources", "skills") for hit in found[kind]]
    return {hit["uri"]: text for hit in hits if words in (text := hit.get("content") or hit["abstract"])}


async def test_lessons_and_skills_are_written_read_kept_apart_and_deleted(server, tmp_path, monkeypatch):
    url, (one, two) = server
    # This is about what is said, not how soon.
    for patience in ("LOOK_UP_S", "PATIENCE_S"):
        monkeypatch.setattr(f"actors.memory.lessons.sharing.{patience}", 120)

    def computer(name, key, namespace):
        (tmp_path / name).mkdir()
        settings = 'embedding.provider = "off"\n' + sharing_with(url, key, namespace)
        return product(tmp_path / name, settings=settings, world=real_world())

    async with (
        computer("mine", one, "crew") as mine,
        computer("laptop", one, "") as laptop,
        computer("friend", two, "crew") as friend,
    ):
        await mine(table.TEACH, text="I keep zebrafish, mail me@example.org")
        common = await mine(table.TEACH, text="Quote zebrafish in searches", personal=False)
        await mine.tree.lessons.share_skill("tides", SKILL)
        standing = await mine(table.SHARING)
        assert (standing["state"], standing["sent"], standing["to_send"]) == ("connected", 4, 0)
        [own] = await held(url, one, "I keep zebrafish, mail [email]")
        assert own.startswith("viking://user/one/memories/lessons/")
        [teams] = await held(url, two, "zebrafish")
        assert teams.startswith("viking://resources/crew/lessons/")

        assert await texts(laptop, query="zebrafish") == ["I keep zebrafish, mail [email]"]
        assert await texts(friend, query="zebrafish") == ["Quote zebrafish in searches"]
        assert len(await texts(mine, query="zebrafish")) == 2
        for reader in (laptop, friend):
            [skill] = (await reader(table.LESSONS, query="tide tables"))["items"]
            assert (skill["kind"], skill["text"]) == ("skill", "Tide tables for harbours Ask which harbour.")
        await friend(table.REPORT_STALE, uri=teams)
        assert await texts(friend, query="zebrafish") == []

        await mine(table.FORGET, matching="keep zebrafish")
        assert list(await held(url, one, "zebrafish")) == [teams]
        await mine(table.REMOVE_LESSON, id=common["id"])
        await mine.tree.lessons.withdraw_skill("tides")
        assert not await held(url, one, "zebrafish") and not await held(url, one, "harbour")

        for key, why in (
            ("wrong", "refused the key"),
            ("", "refused the key"),
            (ROOT_KEY, "not the root key"),
        ):
            await laptop(table.SAVE_CONFIG, openviking={"api_key": key})
            assert why in (await laptop(table.SHARING))["message"]
