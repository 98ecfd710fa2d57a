"""What hosts rely on, skill by skill, on virtual time."""

import trio
from attrs import evolve

from actors.soul.asking import ASKED_AGAIN_AFTER_S
from gateway.bridge.running import run_skill
from gateway.bridge.skills import BY_NAME
from gateway.bridge.views.cards import REFRESH_S
from gateway.operations import table
from gateway.operations.operation import Access
from tests.actors.library.writing import VIDEO, VIDEOS, logged_in
from tests.gateway.bridge.hosting import CATALOGUE, FAILED, INVALID, SETTINGS, host_of, settle_in
from tests.in_process import product
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend
from tests.visiting import door


def with_model(folder, model):
    return product(folder, {"model.example": model}, settings=SETTINGS + IN_PROCESS)


async def test_before_set_up(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        ask = host_of(app)
        needing = ("get_profile", "recommend", "reshuffle", "append_recommendations")
        assert [await ask(skill) for skill in needing] == [FAILED] * 4
        assert not (await ask("get_profile_edit_state"))["initialized"]
        assert (await ask("get_delight"), await ask("next_probe")) == ({"item": None}, {"probe": None})
        assert await ask("sync_account") == {
            "synced": False,
            "new_event_count": 0,
            "errors": ["No account is connected."],
        }
        assert await ask("edit_profile", target="nothing", op="set", value="x") == FAILED


async def test_recommend_refills_only_when_asked_and_leaves_out_what_is_excluded(tmp_path, autojump_clock):
    async with product(tmp_path, settings=SETTINGS) as app:
        ask = host_of(app)
        await app(table.ADD_INTERESTS, interests=["天文"])
        assert await ask("recommend", refresh_if_needed=True) == {"items": []}
        await app.subscribe(CATALOGUE[:40:4] + CATALOGUE[1:40:4])
        assert await ask("recommend") == {"items": []}
        [first] = (await ask("recommend", limit=1, refresh_if_needed=True))["items"]
        keys = [key for (key,) in await app.rows("SELECT item_key FROM pool") if key != first["item_key"]]
        kept, *left_out = keys
        named = [key.partition(":")[2] if number % 2 else key for number, key in enumerate(left_out)]
        served = await ask("recommend", limit=50, excluded_item_ids=named)
        assert len(left_out) > 3 and [card["item_key"] for card in served["items"]] == [kept]
        assert await ask("recommend", source_platform="nowhere") == INVALID


async def test_a_refill_that_hangs_is_cut_off_and_the_ready_cards_are_served(tmp_path, autojump_clock):
    async with product(tmp_path, settings=SETTINGS) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(CATALOGUE[:40])

        async def call(operation, **request):
            if operation is table.DISCOVER:
                await trio.sleep_forever()
            return await app(operation, **request)

        began_s = trio.current_time()
        answer = await run_skill(BY_NAME["openbiliclaw_recommend"], {"refresh_if_needed": True}, call)
        assert (len(answer["data"]["items"]), round(trio.current_time() - began_s)) == (5, REFRESH_S)


async def test_only_realtime_waits_for_the_models_words(tmp_path, autojump_clock):
    async with product(tmp_path, settings=SETTINGS) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(CATALOGUE[:120])
    settings = tmp_path / "config.toml"
    settings.write_text(settings.read_text(encoding="utf-8") + IN_PROCESS, encoding="utf-8")
    async with product(tmp_path, {"model.example": (model := Friend(score=lambda title: 8))}) as app:
        ask = host_of(app)
        assert len((await ask("recommend"))["items"]) == 5 and model.calls == []
        cards = (await ask("recommend", realtime=True))["items"]
        assert [("my friend" in card["reason"], card["confidence"] > 0.5) for card in cards] == [
            (True, True)
        ] * 5


async def test_a_turn_is_answered_once_and_a_failed_one_is_run_again(tmp_path, autojump_clock):
    async with with_model(tmp_path, model := Friend()) as app:
        ask, turn = host_of(app), {"message": "How was your day", "turn_id": "t"}
        model.down.add("agent")
        assert await ask("chat", **turn) == FAILED
        assert [one["status"] for one in (await ask("get_chat_history"))["items"]] == ["failed"]
        assert await ask("chat", **turn | {"message": "Something else"}) == INVALID
        model.down.clear()
        first, calls = await ask("chat", **turn), len(model.calls)
        assert first["reply"] == "Why is that?"
        assert [await ask("chat", **turn), await ask("chat", **turn | {"message": "Hm"})] == [first] * 2
        assert len(model.calls) == calls and len((await ask("get_chat_history"))["items"]) == 1


async def test_delights_and_guesses(tmp_path, autojump_clock):
    async with product(tmp_path, settings=SETTINGS, scheduled=True) as app:
        await settle_in(app)
        ask = host_of(app)
        named = {"bvid": (await ask("get_delight"))["item"]["bvid"]}
        unsent = [{"response": "dismiss", **named}, {"response": "view"}]
        assert [await ask("respond_delight", **one) for one in unsent] == [INVALID] * 2
        assert await ask("respond_delight", response="view", source_platform="yt", **named) == FAILED
        chatted = await ask("respond_delight", response="chat", **named)
        assert (chatted["action"], chatted["processing"], bool(chatted["reply"])) == (
            "chat",
            "completed",
            True,
        )
        assert (await ask("respond_delight", response="view", **named))["action"] == "viewed"
        after = (await ask("get_delight"))["item"]
        assert after is None or after["bvid"] != named["bvid"]

        asked = []
        while probe := (await ask("next_probe"))["probe"]:
            asked.append(probe["domain"])
            assert len(asked) == len(set(asked))
        assert len(asked) > 3
        unknown = await ask("respond_interest_probe", domain="nothing", response="confirm")
        assert (unknown["ok"], unknown["reply"]) == (False, "")
        assert (await ask("respond_interest_probe", domain=asked[0], response="chat", message="Why?"))[
            "reply"
        ]
        turns = (await ask("get_chat_history"))["items"]
        assert [(one["session"], one["scope"]) for one in turns if one["message"]] == [
            ("openclaw", "delight"),
            ("openclaw", "interest_probe"),
        ]
        assert (await ask("get_chat_history", scope="interest_probe"))["items"] == turns[-1:]
    async with product(tmp_path) as app:
        assert await host_of(app)("next_probe") == {"probe": None}
        await trio.sleep(ASKED_AGAIN_AFTER_S)
        assert (await host_of(app)("next_probe"))["probe"]["domain"] in asked


async def test_the_hosts_consent_does_not_stand_in_for_the_users_permission(tmp_path, autojump_clock):
    async with logged_in(tmp_path) as (app, site):
        ask, later = host_of(app), {"list_kind": "watch_later"}
        assert await ask("save_local", **later, source_platform="bilibili") == INVALID
        assert await ask("save_local", **later, source_platform="nowhere", content_id="1") == INVALID
        await ask("save_local", **later, source_platform="bilibili", content_id=VIDEO)
        [item] = (await ask("sync_saved", **later, allow_state_changing=True))["items"]
        assert (item["status"], bool(item["error_message"]), site.posts) == ("failed", True, [])
        removals = [await ask("remove_saved", **later, item_key=item["item_key"]) for _ in range(2)]
        assert [one["removed"] for one in removals] == [True, False]


async def test_an_account_is_read_once(tmp_path, autojump_clock):
    async with logged_in(tmp_path) as (app, site):
        site.history += VIDEOS[:3]
        reads = [await host_of(app)("sync_account") for _ in range(2)]
        assert [(one["synced"], one["new_event_count"], one["errors"]) for one in reads] == [
            (True, 3, []),
            (False, 0, []),
        ]


async def post(client, command, *argv):
    response = await client.post("/api/agent-bridge", json={"command": command, "argv": argv})
    assert response.status_code == 200
    return response.json()


async def test_http_answers_every_mistake_with_an_envelope(tmp_path, capsys, autojump_clock):
    async with door(tmp_path, password="") as entry:
        client = entry.client()
        for words in ("nothing", "listen", "--help", "recommend -h", "list-saved", "recommend --home x", " "):
            assert (await post(client, *words.split() or [""]))["error_type"] == INVALID
        assert capsys.readouterr() == ("", "")
        assert (await client.post("/api/agent-bridge", json={"command": "doctor"})).status_code == 422
        refused = await post(entry.client(Accept_Language="zh"), "recommend", "--limit", "0")
        assert refused["error"] == "limit 应为 1 到 50 之间的数。"


async def test_http_reaches_no_more_than_its_caller_could(tmp_path, monkeypatch, autojump_clock):
    async with door(tmp_path) as entry:
        here, phone = entry.client(), await entry.logged_in()
        paths = [(await post(client, "doctor"))["data"]["skill_pack_path"] for client in (here, phone)]
        assert (paths[0][-8:], paths[1]) == ("SKILL.md", "")
        assert (await post(phone, "platform-availability"))["ok"]
        monkeypatch.setattr(table, "AVAILABILITY", evolve(table.AVAILABILITY, access=Access.LOCAL))
        assert [(await post(client, "platform-availability"))["ok"] for client in (here, phone)] == [
            True,
            False,
        ]
        pages = [(await client.get("/agents")).text for client in (here, phone)]
        assert [(tmp_path.name in page, "sync-saved" in page) for page in pages] == [
            (True, True),
            (False, True),
        ]
