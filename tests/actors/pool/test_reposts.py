import pytest

from gateway.operations import table
from storage.reposts import Originals
from tests.in_process import product
from tests.samples import item, videos

TITLE = "一碗葱油拌面的三个关键"


@pytest.mark.parametrize(
    ("title", "details", "same"),
    [
        (f"【转载/4K】{TITLE}！ #美食", {"duration_s": 302}, True),
        (TITLE, {"author": "someone else"}, True),
        (TITLE, {"author": "cook"}, False),
        (TITLE, {"duration_s": 900}, False),
        (f"{TITLE}（下）", {"duration_s": 300}, False),
        (f"{TITLE} #2", {"duration_s": 300}, False),
    ],
)
def test_a_repost_is_told_from_another_episode(title, details, same):
    assert (
        Originals([item(1, TITLE, author="cook", duration_s=300)]).reposted_by(item(2, title, **details))
        is same
    )


def test_a_short_title_is_no_evidence():
    assert not Originals([item(1, "红烧肉", duration_s=60)]).reposted_by(item(2, "红烧肉", duration_s=60))


async def test_reposts_fold_into_one_card_and_seeing_one_counts_for_all(tmp_path, autojump_clock):
    originals = videos(1)
    copies = [{**video, "id": f"{number}" * 11, "author": "搬运工"} for number, video in enumerate(originals)]
    async with product(tmp_path) as app:
        await app.did("view", originals[:1])
        assert (await app.stock(originals + copies))["available"] == 3
        elsewhere = {"url": "https://blog.example/1", "title": f"【搬运】{originals[1]['title']}"}
        await app.report([{"type": "view", "event_id": "e", "timestamp": 0, **elsewhere}])
        assert sorted(card["title"] for card in await app.cards()) == sorted(
            v["title"] for v in originals[2:]
        )
        assert (await app(table.DISCOVER))["admitted"] == 0
