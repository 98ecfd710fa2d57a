"""Addresses, ids and share texts."""

from actors.channels.admission import LONGEST_TEXT
from actors.contracts.platforms import MAX_URL_LENGTH, web_url
from actors.library.archive.tasks import asked_in
from actors.library.share_texts import links_in
from storage.wording import Refusal
from tests.actors.sources.importers.exports import PLATFORMS
from tests.bench.fuzz.capped import Target

# These run on the event loop, where every other request waits for them.
ON_THE_LOOP_S = 0.25
VIDEO = "https://www.bilibili.com/video/BV1xx411c7mD"
URLS = (
    f"{VIDEO}/?p=2&spm_id_from=333",
    "https://m.bilibili.com/video/av170001",
    "https://www.bilibili.com/bangumi/play/ep12345",
    "https://www.youtube.com/watch?v=owl00000001&t=3s",
    "https://youtu.be/owl00000001",
    "https://www.xiaohongshu.com/explore/64b8f0c2000000001203abcd?xsec_token=AB1",
    "https://www.douyin.com/video/7234567890123456789",
    "https://www.zhihu.com/question/123456/answer/7890123",
    "https://x.com/owl/status/1403079689309016067",
    "https://www.reddit.com/r/Owls/comments/a1b2c3/barn_owl/",
    "https://weibo.com/1234567890/N1aBcDeFg",
    "https://m.weibo.cn/detail/4912345678901234",
    "https://bgm.tv/subject/253",
    "https://linux.do/t/topic/12345/6",
    "https://www.v2ex.com/t/123456#reply7",
    "https://news.ycombinator.com/item?id=8863",
    "http://me:pw@[::1]:8080/a%20b/猫?utm_source=x&b=1#/route",
)
IDS = (
    "BV1xx411c7mD",
    "bilibili:av170001",
    "youtube:owl00000001",
    "weibo:N1aBcDeFg",
    "zhihu:answer:78",
    "x:20",
)
SHARE_TEXTS = (
    "【手冲咖啡入门-哔哩哔哩】 https://b23.tv/aB3dE5f",
    f"【黑洞】 【精准空降到 01:02】 {VIDEO}?t=62",
    "7.43 复制打开抖音，看看【小王的作品】猫头鹰 # 鸟 https://v.douyin.com/iRNBho6u/ a@b.cn 01/02",
    "2.58 a@B.cn 03/04 Xyz:/ 猫头鹰 https://v.douyin.com/iRNBho6u/ 复制此链接，打开Dou音搜索，直接观看视频！",
    "12 【露营 - 小王 | 小红书 - 你的生活指南】 😆 aB3 😆 https://www.xiaohongshu.com/discovery/item/64b8f0c2000000001203abcd",
    "小王发布了一篇小红书笔记，快来看吧！ http://xhslink.com/a/aB3，复制本条信息，打开【小红书】App查看精彩内容！",
    "露营 http://xhslink.com/a/aB3 复制本条信息，打开【小红书】App查看精彩内容！",
    "为什么天是蓝的？ - 小王的回答 - 知乎\nhttps://www.zhihu.com/question/123456/answer/7890123",
    "see [Owls](https://en.wikipedia.org/wiki/Owl_(bird)).",
    "《苔藓》 https://zh.wikipedia.org/wiki/苔藓，不错",
    "moss.example.com/a/文章/一.html",
)


def on_text(parse, samples, longest=LONGEST_TEXT, cap_s=ON_THE_LOOP_S, **more):
    return Target(lambda data: parse(data.decode(errors="ignore")), samples, longest, cap_s, **more)


def filling_a_message(*texts):
    return tuple(text * (LONGEST_TEXT // len(text)) for text in texts)


def _identify(url):
    identity = PLATFORMS.identify(url)
    return identity and (identity, web_url(url), PLATFORMS.bare_title(identity, url.partition("//")[2]))


def _links(message):
    urls, titles, gaps = links_in(PLATFORMS, message)
    assert len(urls) == len(titles) == len(gaps) - 1
    return urls and (urls, titles, gaps)


TARGETS = {
    "link.url": on_text(_identify, URLS, MAX_URL_LENGTH),
    "link.id": on_text(PLATFORMS.from_id, IDS, MAX_URL_LENGTH),
    "link.share_text": on_text(
        _links,
        SHARE_TEXTS,
        known=filling_a_message(
            f"{' ' * 400}http://xhslink.com/a/aB3",
            f"{' - 的回答' * 70} https://www.zhihu.com/question/1 ",
            f"复制打开抖音，看看【{'的' * 380} https://v.douyin.com/iRNBho6u/ ",
        ),
    ),
    "link.archive": on_text(
        lambda pasted: asked_in(PLATFORMS, pasted, public_only=True),
        (*SHARE_TEXTS, "moss.example:8080/a", "keep (moss.example), please", "<https://moss.example/苔藓.>"),
        expected=(Refusal,),
    ),
}
