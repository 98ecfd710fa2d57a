import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.platforms import Platforms
from actors.sources.platforms import built_in_sources

PLATFORMS = Platforms(built_in_sources())
NOTE = "64a1b2c3d4e5f60718293a4b"
SPELLINGS = {
    "youtube:abc-DEF_123": "youtu.be/abc-DEF_123?si youtube.com/watch?v=abc-DEF_123 youtube.com/shorts/abc-DEF_123",
    "bilibili:BV17x411w7KC": "www.bilibili.com/video/BV17x411w7KC/?p=2&vd_source=1 m.bilibili.com/video/av170001",
    f"xiaohongshu:{NOTE}": f"xiaohongshu.com/explore/{NOTE}?xsec_token=a rednote.com/discovery/item/{NOTE.upper()}",
    "douyin:7300001": "www.douyin.com/note/7300001 douyin.com/video/1?modal_id=7300001",
    "twitter:20": "x.com/someone/status/20?s=1 mobile.twitter.com/i/web/status/20/photo/1",
    "zhihu:answer:2": "www.zhihu.com/question/1/answer/2?utm_psn=3 api.zhihu.com/answers/2",
    "zhihu:article:9": "zhuanlan.zhihu.com/p/9 api.zhihu.com/articles/9",
    "reddit:t3_ab1": "old.reddit.com/r/cats/comments/ab1/a_slug/ redd.it/ab1 www.reddit.com/gallery/ab1",
    "bangumi:253": "bgm.tv/subject/253 bangumi.tv/subject/253/comments",
}


@pytest.mark.parametrize("key", SPELLINGS)
def test_every_spelling_of_a_link_is_one_item(key):
    identities = [PLATFORMS.identify(f"https://{spelling}") for spelling in SPELLINGS[key].split()]
    assert {identity.key for identity in identities} == {key}
    assert PLATFORMS.identify(identities[0].url).key == PLATFORMS.from_id(key).key == key


def test_a_web_page_is_one_item_whatever_tracks_it_but_its_own_parameters_matter():
    same = [
        "https://example.org/文章?id=7&b=1",
        "HTTP://WWW.Example.org:80/%E6%96%87%E7%AB%A0/?b=1&utm_source=x&id=7#part",
        "https://user:password@example.org/文章?id=7&b=1&fbclid=z",
    ]
    identities = [PLATFORMS.identify(url) for url in same]
    assert len({identity.key for identity in identities}) == 1
    assert "password" not in identities[2].url
    assert PLATFORMS.identify("https://example.org/文章?id=8&b=1").key != identities[0].key


def test_a_look_alike_host_is_not_the_platform():
    assert PLATFORMS.identify("https://notyoutube.com/watch?v=abc-DEF_123").platform == "web"


@given(
    st.sampled_from(["", "https://", "http://x.com/", "https://bilibili.com/video/", "javascript:"]),
    st.text(),
)
def test_any_text_is_no_item_or_one_with_a_web_link_that_names_it_again(start, rest):
    identity = PLATFORMS.identify(start + rest)
    if identity:
        assert identity.url.startswith(("http://", "https://"))
        assert PLATFORMS.identify(identity.url).platform == identity.platform
