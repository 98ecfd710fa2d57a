import gzip
import json
from contextlib import asynccontextmanager

import pytest

from actors.contracts.source import Describes, Subscribes
from actors.contracts.world import real_world
from storage import subscriptions
from storage.records import Identity, Item, Subscription
from storage.wording import Refusal
from tests.actors.sources.linked import linked

OWL = {"id": "owl00000001", "title": "夜里的猫头鹰"}
TEA = {"id": "tea", "title": "Tea"}


def lines(*rows):
    written = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    return "\n".join(written).encode()


class Shelf:
    """The catalogue source, used as its callers use it."""

    def __init__(self, link, folder):
        self.link, self.folder = link, folder

    async def add(self, content, platform="", name="list.jsonl"):
        (self.folder / name).write_bytes(content)
        return await self.subscribe(str(self.folder / name), platform)

    async def subscribe(self, address, platform=""):
        subscription = await self.link.use(Subscribes, lambda client: client.subscribe(address, platform))
        await self.link.database.write(lambda db: subscriptions.add(db, subscription))
        return subscription

    async def candidates(self):
        browsed = await self.link.use(Subscribes, lambda client: client.browse())
        return [*browsed.candidates, *[one for read in browsed.later_parts for one in await read()]]

    async def items(self):
        return [candidate.item for candidate in await self.candidates()]

    async def problems(self):
        return [s.problem and s.problem.en for s in await self.link.database.read(subscriptions.load)]


@asynccontextmanager
async def shelved(folder):
    async with linked("catalog", folder, real_world()) as link:
        yield Shelf(link, folder)


async def test_a_full_line_becomes_a_full_candidate(tmp_path):
    line = OWL | {
        "text": "One\u2028two",
        "tags": ["night", "Birds"],
        "category": "Birds",
        "author": "Ann",
        "author_id": 7,
        "published": "2023-11-14T22:13:20Z",
        "duration": 61,
        "counters": {"views": 5, "likes": "3", "shares": -1, "coins": 2**63, "danmaku": True},
        "cover": "//covers.example/owl.jpg",
        "content_type": "article",
    }
    async with shelved(tmp_path) as shelf:
        subscription = await shelf.add(lines(line), "YT")
        (candidate,) = await shelf.candidates()
    path = str(tmp_path.resolve() / "list.jsonl")
    assert subscription == Subscription("catalog", path, "list.jsonl", state={"platform": "youtube"})
    assert (candidate.source, candidate.lead, candidate.subscription_id) == ("catalog", None, 1)
    assert candidate.item == Item(
        Identity("youtube", "owl00000001", "https://www.youtube.com/watch?v=owl00000001", "article"),
        title="夜里的猫头鹰",
        text="One two",
        tags=("Birds", "night"),
        author="Ann",
        author_id="7",
        cover_url="https://covers.example/owl.jpg",
        published_s=1_700_000_000,
        duration_s=61,
        counters={"views": 5, "likes": 3},
        from_source=True,
    )


@pytest.mark.parametrize(
    ("fields", "platform", "key"),
    [
        ({"id": "x", "url": "https://youtu.be/owl00000001"}, "reddit", "youtube:owl00000001"),
        ({"id": "owl00000001", "platform": "yt"}, "reddit", "youtube:owl00000001"),
        ({"id": "owl00000001"}, "catalogue", "catalog:owl00000001"),
        ({"id": "owl00000001"}, "", "youtube:owl00000001"),
        ({"id": 12, "url": "javascript:void(0)"}, "", "catalog:12"),
    ],
)
async def test_identity_comes_from_the_url_then_the_platform_then_the_id(tmp_path, fields, platform, key):
    async with shelved(tmp_path) as shelf:
        await shelf.add(lines({"title": "A"} | fields), platform)
        (item,) = await shelf.items()
    assert item.key == key
    assert bool(item.identity.url) == key.startswith("youtube")


async def test_only_web_covers_and_small_inline_images_are_kept(tmp_path):
    small = "data:image/png;base64,AAAA"
    covers = [small, small + "A" * 21_000, "data:text/html,x", "file:///cover.png"]
    async with shelved(tmp_path) as shelf:
        await shelf.add(lines(*(TEA | {"cover": cover} for cover in covers)))
        assert [item.cover_url for item in await shelf.items()] == [small, "", "", ""]


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().encode("gbk"),
        lambda data: data.replace(b"\n", b",\r\n\r\n"),
    ],
    ids=["gzip", "utf-16", "gbk", "commas and blank lines"],
)
async def test_how_it_was_saved_changes_nothing(tmp_path, save):
    async with shelved(tmp_path) as shelf:
        await shelf.add(save(lines(OWL, TEA)))
        assert [item.title for item in await shelf.items()] == ["夜里的猫头鹰", "Tea"]
        assert await shelf.problems() == [None]


@pytest.mark.parametrize(
    ("content", "platform", "cause"),
    [
        (b"", "", "the file is empty"),
        (lines("", "{oops", {"id": "a"}), "", "line 2 is not valid JSON"),
        (lines({"id": "a", "title": " "}), "", "line 1 has no title"),
        (lines({"title": "A"}), "", "line 1 has neither an id nor"),
        (lines([TEA]), "", "line 1 opens a JSON array"),
        (lines("7"), "", "line 1 is not a JSON object"),
        (gzip.compress(lines(TEA))[:11], "", "cut short or damaged"),
        (lines(TEA), "nowhere", "no platform called nowhere"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_useless_catalogue_is_refused_with_the_cause(tmp_path, content, platform, cause):
    async with shelved(tmp_path) as shelf:
        with pytest.raises(Refusal, match=cause):
            await shelf.add(content, platform)


async def test_an_address_that_is_no_file_is_refused(tmp_path):
    causes = {tmp_path / "missing": "Cannot read", tmp_path: "not a file", "a\0b": "not a valid path"}
    async with shelved(tmp_path) as shelf:
        for address, cause in causes.items():
            with pytest.raises(Refusal, match=cause):
                await shelf.subscribe(str(address))


async def test_faults_are_noted_on_their_own_catalogue_until_they_are_mended(tmp_path):
    async with shelved(tmp_path) as shelf:
        await shelf.add(lines(OWL), name="gone")
        await shelf.add(lines({"id": "untitled"}, TEA, "{oops"), name="flawed")
        (tmp_path / "gone").unlink()
        assert [item.title for item in await shelf.items()] == ["Tea"]
        gone, flawed = await shelf.problems()
        assert gone.startswith("Cannot read")
        assert flawed == "Skipped 2 lines of flawed: line 1 has no title."

        (tmp_path / "gone").write_bytes(lines(OWL))
        (tmp_path / "flawed").write_bytes(lines(TEA))
        assert [item.title for item in await shelf.items()] == ["夜里的猫头鹰", "Tea"]
        assert await shelf.problems() == [None, None]


async def test_a_gzip_that_is_cut_short_gives_what_it_can(tmp_path):
    async with shelved(tmp_path) as shelf:
        await shelf.add(gzip.compress(lines(OWL, TEA))[:-14])
        assert [item.title for item in await shelf.items()] == ["夜里的猫头鹰"]
        assert await shelf.problems() == ["list.jsonl is cut short or damaged."]


async def test_describe_gives_whatever_any_catalogue_holds(tmp_path):
    asked = [
        Identity("web", "absent", ""),
        Identity("catalog", "tea", ""),
        Identity("youtube", OWL["id"], ""),
    ]
    async with shelved(tmp_path) as shelf:
        await shelf.add(lines(OWL, {"id": "other", "title": "Not asked for"}), name="first")
        await shelf.add(lines(OWL, TEA), name="second")
        described = await shelf.link.use(Describes, lambda client: client.describe(asked))
    assert [item.title for item in described] == ["Tea", "夜里的猫头鹰"]


@pytest.mark.parametrize(("platform", "count"), [("bilibili", 24_683), ("youtube", 4_952)])
async def test_the_real_catalogues_are_read_whole(tmp_path, shared, platform, count):
    async with shelved(tmp_path) as shelf:
        await shelf.subscribe(str(shared / "catalog" / f"{platform}.jsonl.gz"))
        items = await shelf.items()
        assert await shelf.problems() == [None]
    assert len({item.key for item in items}) == count
    assert {item.identity.platform for item in items} == {platform}
    assert all(item.identity.url for item in items)
