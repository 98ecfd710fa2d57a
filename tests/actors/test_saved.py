import pytest
import trio

from actors.contracts.news import SavedChanged
from actors.contracts.world import DAY_S
from gateway.operations import table
from storage import saved
from storage.forgetting.selection import Selection
from storage.records import Basis
from storage.saved import SavedList
from storage.wording import Refusal
from tests.actors.test_forgetting import LOCAL, files_holding
from tests.in_process import event, product
from tests.samples import item, videos
from tests.standins.network import EPOCH_S

VIDEOS = videos(10)
URL = "https://example.com/letter"


@pytest.fixture
async def app(tmp_path):
    (tmp_path / "home").mkdir()
    async with product(tmp_path / "home", settings=LOCAL) as app:
        yield app


async def titles(app, kind, **paging):
    return [entry["title"] for entry in (await app(table.SAVED, kind=kind, **paging))["items"]]


async def basis_of(app, key):
    return next(signal.basis for signal in (await app.tree.learner.learn()).signals if signal.key == key)


async def save_card(app, card, kind="favorite"):
    return await app(
        table.SAVE, kind=kind, source_platform=card["source_platform"], content_id=card["content_id"]
    )


async def test_saving_and_removing_can_be_repeated_and_each_list_is_its_own(app, autojump_clock):
    with app.tree.around.news.listen(100) as heard:
        first = await app(table.SAVE, kind="favorite", content_url=URL, title="信", note="晚上读")
        assert SavedChanged() in [
            heard.receive_nowait() for _ in range(heard.statistics().current_buffer_used)
        ]
    again = await app(table.SAVE, kind="favorite", content_url=f"{URL}?utm_source=x")
    assert (first["saved"], first["sync_status"], first["sync_task_id"]) == (True, "pending", "")
    assert again == first | {"changed": False} and await app.rows("SELECT count(*) FROM events") == [(1,)]
    await app(table.SAVE, kind="favorite", source_platform="bilibili", content_id=VIDEOS[0]["id"], title="片")
    assert (await titles(app, "favorite"), await titles(app, "watch_later")) == (["片", "信"], [])
    assert await titles(app, "favorite", limit=1, offset=1) == ["信"]
    assert not (await app(table.SAVED_STATUS, kind="watch_later", item_key=first["item_key"]))["saved"]
    for changed in (True, False):
        gone = await app(table.UNSAVE, kind="favorite", item_key=URL)
        assert (gone["saved"], gone["sync_status"], gone["changed"]) == (False, None, changed)
    assert await app(table.SAVED_KEYS) == {"favorite": [f"bilibili:{VIDEOS[0]['id']}"], "watch_later": []}


@pytest.mark.parametrize(
    ("request_", "fault"),
    [
        ({"kind": "favorite"}, "names nothing"),
        ({"kind": "favorite", "content_url": "javascript:alert(1)"}, "names nothing"),
        ({"kind": "liked", "content_url": URL}, "kind"),
        ({"kind": "favorite", "content_url": URL, "note": "x" * 2049}, "note"),
    ],
)
async def test_a_bad_request_names_its_fault_and_saves_nothing(app, autojump_clock, request_, fault):
    with pytest.raises(Refusal, match=fault):
        await app(table.SAVE, **request_)
    assert await app.rows("SELECT * FROM events") == []


async def test_the_taste_counts_an_item_as_saved_until_it_is_saved_nowhere(app, autojump_clock):
    for kind in SavedList:
        key = (await app(table.SAVE, kind=kind, content_url=URL, title="手冲咖啡"))["item_key"]
    await app(table.UNSAVE, kind="favorite", item_key=key)
    assert await basis_of(app, key) is Basis.SAVED
    await app(table.UNSAVE, kind="watch_later", item_key=key)
    assert await basis_of(app, key) is Basis.WATCHED

    await app.did("favorite", VIDEOS[:1])
    key = (await app(table.SAVE, kind="favorite", content_url=event("view", VIDEOS[0])["url"]))["item_key"]
    await app(table.UNSAVE, kind="favorite", item_key=key)
    assert await basis_of(app, key) is Basis.SAVED


async def test_an_act_that_is_replayed_does_not_bring_back_what_was_removed(app, autojump_clock):
    def add(db):
        return saved.add(db, SavedList.FAVORITE, item(1, "信"), EPOCH_S, "once", origin="chat")

    assert await app.tree.around.database.write(add)
    await app(table.UNSAVE, kind="favorite", item_key=item(1, "信").key)
    assert not await app.tree.around.database.write(add) and await titles(app, "favorite") == []


async def test_saving_a_card_leaves_the_page_and_the_verdict_as_they_are(app, autojump_clock):
    await app.stock(VIDEOS)
    card, *_ = page = await app.cards(5)
    await app.answer(card, "like")
    disliked = await app.answer(card, "dislike")
    assert (await save_card(app, card))["item_key"] == card["item_key"]
    assert await titles(app, "favorite") == [card["title"]]
    await app(table.UNSAVE, kind="favorite", item_key=card["item_key"])
    await app(table.FORGET, events=[disliked["event_id"]])
    after = (await app(table.CURRENT_PAGE, include_answered=True))["items"]
    assert [one["id"] for one in after] == [one["id"] for one in page]
    assert after[0]["feedback_type"] == "like"


async def test_an_entry_is_forgotten_with_the_act_of_saving_it(app, autojump_clock):
    await app(table.SAVE, kind="watch_later", content_url=f"{URL}/1", title="旧的")
    await app(table.SAVE, kind="favorite", content_url=f"{URL}/2", title="长的", note="字" * 2000 + "秘密")
    await trio.sleep(DAY_S)
    await app(table.SAVE, kind="watch_later", content_url=f"{URL}/3", title="新的")
    assert (await app(table.PREVIEW_FORGET, matching="watch"))["saved"] == 0
    assert (await app(table.FORGET, matching="秘密"))["saved"] == 1
    assert files_holding(app.tree.home.root, "秘密") == await titles(app, "favorite") == []
    assert (await app.tree.forgetter.forget(Selection(since_s=EPOCH_S + DAY_S / 2))).saved == 1
    assert await titles(app, "watch_later") == ["旧的"]
