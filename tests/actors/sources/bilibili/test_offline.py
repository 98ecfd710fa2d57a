"""What needs no request: identities, titles, signatures and cookies."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.platforms import Platforms
from actors.contracts.source import Describes, HasAccount, Ranks, Relates, Searches, Subscribes
from actors.sources.platforms.bilibili import SOURCE, cookies, identity, wbi
from storage.records import Identity
from storage.secrets import Secret
from tests.standins.bilibili import aid_of, bvid_of

PLATFORMS = Platforms([SOURCE])
BV = "BV17x411w7KC"
VIDEO = Identity("bilibili", BV, f"https://www.bilibili.com/video/{BV}")
KEY = "ea1db124af3c7062474693fa704f4ff8"
SESSION = "SESSDATA=aaaa%2C1900000000%2Cbbbb*11"
AIDS = st.integers(1, 2**51 - 1)
VIDEO_ADDRESSES = [
    "https://www.bilibili.com/video/{bv}",
    "https://www.bilibili.com/video/{bv}/?p=2&t=30&vd_source=abc#reply1",
    "http://m.bilibili.com/video/av{aid}",
    "https://bilibili.com/video/AV{aid}/",
    "https://m.bilibili.com/video/av{aid}.html",
    "https://www.bilibili.com/s/video/{bv}",
    "https://bilibili.com/{bv}",
    "https://b23.tv/{bv}",
    "https://b23.tv/av{aid}",
    "https://www.bilibili.com/list/watchlater?oid=1&bvid={bv}",
    "https://www.bilibili.com/list/ml123?bvid={bv}",
    "https://www.bilibili.com/festival/2021bnj?bvid={bv}",
    "https://www.bilibili.com/medialist/play/watchlater/{bv}",
    "https://player.bilibili.com/player.html?aid={aid}",
]


def test_the_operations_offered():
    assert all(map(SOURCE.offers, (Searches, Relates, Ranks, Describes, HasAccount)))
    assert not SOURCE.offers(Subscribes)
    assert SOURCE.ranking_sections[0] == "0"


@pytest.mark.parametrize(
    ("aid", "bv"), [(2, "BV1xx411c7mD"), (170001, BV), (111298867365120, "BV1L9Uoa9EUx")]
)
def test_published_id_pairs(aid, bv):
    assert PLATFORMS.from_id(f"av{aid}").content_id == bv
    assert (bvid_of(aid), aid_of(bv)) == (bv, aid)


@given(AIDS)
def test_an_av_id_can_be_read_back_from_its_bv_id(aid):
    assert aid_of(PLATFORMS.from_id(f"av{aid}").content_id) == identity.aid_of(bvid_of(aid)) == aid


@given(AIDS)
def test_every_address_of_a_video_has_one_identity(aid):
    found = PLATFORMS.from_id(bvid_of(aid))
    addresses = [found.url, *(form.format(aid=aid, bv=bvid_of(aid)) for form in VIDEO_ADDRESSES)]
    assert set(map(PLATFORMS.identify, addresses)) == {found}


@given(st.sampled_from(["", "video/", "video/av", "video/BV1", "list/x?bvid=", "list/x?aid="]), st.text())
def test_any_address_on_the_site_is_a_well_formed_video_or_a_page(start, rest):
    found = PLATFORMS.identify(f"https://www.bilibili.com/{start}{rest}")
    assert re.fullmatch(r"BV1[0-9A-Za-z]{9}|url:\w+", found.content_id)


@pytest.mark.parametrize(
    "url",
    [
        "https://b23.tv/aB3dE5f",
        "https://space.bilibili.com/170001",
        "https://live.bilibili.com/170001",
        "https://www.bilibili.com/read/cv170001",
        "https://www.bilibili.com/bangumi/play/ep170001",
        f"https://search.bilibili.com/all?bvid={BV}",
        f"https://www.bilibili.com/video/{BV}x",
        f"https://notbilibili.com/video/{BV}",
    ],
)
def test_what_is_not_a_video(url):
    assert PLATFORMS.identify(url).content_id.startswith("url:")


def test_only_the_prefix_of_an_id_ignores_case():
    assert PLATFORMS.from_id("bv17x411w7KC") == PLATFORMS.from_id(f"bili:{BV}") == VIDEO
    assert PLATFORMS.from_id("BV17X411W7KC") != VIDEO


@pytest.mark.parametrize("text", ["170001", "av0", f"av{2**51}", "av１２", "avatar", "BV17x411w7K"])
def test_what_is_not_an_id(text):
    assert PLATFORMS.from_id(text) is None


@pytest.mark.parametrize(
    "suffix",
    [
        "",
        "_哔哩哔哩_bilibili",
        "_哔哩哔哩 (゜-゜)つロ 干杯~-bilibili",
        "_哔哩哔哩bilibili_原神_游戏解说",
        "_哔哩哔哩bilibili",
        "-哔哩哔哩",
        " - 哔哩哔哩",
    ],
)
def test_a_page_title_loses_the_site_name_and_nothing_else(suffix):
    assert PLATFORMS.bare_title(VIDEO, f"十年-哔哩哔哩的故事{suffix}") == "十年-哔哩哔哩的故事"


def test_the_published_mixin_key():
    names = ("7cd084941338484aae1ad9425b84077c", "4932caff0ff746eab6f01bf08b70ac45")
    assert wbi.mixin_key(*(f"https://i0.hdslb.com/bfs/wbi/{name}.png" for name in names)) == KEY
    assert wbi.mixin_key("", "short.png") is None


def test_published_signatures():
    assert wbi.sign({"foo": "114", "bar": "514", "zab": 1919810}, KEY, 1702204169.9) == (
        "bar=514&foo=114&wts=1702204169&zab=1919810&w_rid=8f6f2b5b3d485fe1886cec6a0be8c5d4"
    )
    uploads = {"mid": 354335645, "ps": 30, "pn": 1, "tid": 0, "keyword": "", "order": "pubdate"}
    signed = wbi.sign(uploads | {"jsonp": "jsonp"}, KEY, 1719819249)
    assert signed.endswith("&w_rid=69868c9e9efa2e4fc707794a78c1f657")


def test_what_is_signed_is_cleaned_and_encoded():
    signed = wbi.sign({"a": "one (one) four!*'", "b": "五一四/"}, KEY, 1)
    assert signed.startswith("a=one%20one%20four&b=%E4%BA%94%E4%B8%80%E5%9B%9B%2F&wts=1&")


@pytest.mark.parametrize("comma", [",", "%2C", "%2c", "%252C"])
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "SESSDATA={}",
        ' "{}"\r\n',
        "SESSDATA={};",
        "Cookie: SESSDATA={}",
        'a={{"b":1}}; odd; SESSDATA={}; c=|(é',
    ],
)
def test_a_pasted_session_is_encoded_exactly_once(form, comma):
    pasted = form.format(comma.join(["aaaa", "1900000000", "bbbb*11"]))
    assert cookies.from_pasted(Secret(pasted)).value == SESSION


def test_only_the_cookies_of_a_login_are_kept():
    pasted = Secret(f"_uuid=tracker; bili_jct=abc; {SESSION}; DedeUserID=1\r\nX-Extra: 1")
    assert cookies.from_pasted(pasted).value == f"{SESSION}; bili_jct=abc"


@pytest.mark.parametrize(
    "pasted",
    ["", "hello", "bili_jct=abc", "SESSDATA=", "SESSDATA=饼干", f"{SESSION}\r\nX: 1", f"{SESSION}%0D%0AX:1"],
)
def test_malformed_cookies(pasted):
    assert cookies.from_pasted(Secret(pasted)) is None


@given(st.text(), st.text())
def test_whatever_is_pasted_gives_one_safe_header_or_none(session, other):
    cookie = cookies.from_pasted(Secret(f"SESSDATA=a{session}; bili_jct={other}"))
    if cookie:
        assert re.fullmatch(r"\w+=[\w%*.~-]+(; \w+=[\w%*.~-]+)*", cookie.value, re.ASCII)
        assert cookies.from_pasted(cookie) == cookie
