"""Small exports, made up for the tests, and a way to read them."""

import io
import json
import zipfile
from collections import Counter
from datetime import datetime

import pytest
from attrs import frozen

from actors.contracts.platforms import Platforms
from actors.sources.importers.files import read_file
from actors.sources.importers.reading import Feed, Skipped, Unfinished
from actors.sources.platforms import built_in_sources
from storage.records import Event
from storage.wording import Refusal

PLATFORMS = Platforms(built_in_sources())
WATCH = "https://www.youtube.com/watch?v="
CHANNEL = "https://www.youtube.com/channel/"
OWL_CHANNEL, TEA_CHANNEL = "UC" + "o" * 22, "UC" + "t" * 22


@frozen
class Imported:
    records: list
    fractions: list

    def _of(self, kind):
        return [record for record in self.records if isinstance(record, kind)]

    @property
    def events(self):
        return self._of(Event)

    @property
    def feeds(self):
        return self._of(Feed)

    @property
    def skipped(self):
        return Counter(record.reason.en for record in self._of(Skipped))

    @property
    def unfinished(self):
        return bool(self._of(Unfinished))


def read_path(path, name="export"):
    """Read a file, checking what holds for every import."""
    pairs = list(read_file(path, name, PLATFORMS))
    imported = Imported([record for record, _ in pairs], [done for _, done in pairs])
    assert [0, *imported.fractions, 1] == sorted([0, *imported.fractions, 1])
    assert not any(isinstance(record, Unfinished) for record in imported.records[:-1])
    return imported


def refusal_of(path):
    """The refusal, which must come before any record."""
    with pytest.raises(Refusal) as raised:
        next(read_file(path, "export", PLATFORMS))
    assert raised.value.text.en.endswith(".")
    assert raised.value.text.zh.endswith("。")
    return raised.value


def seconds(iso):
    return datetime.fromisoformat(iso).timestamp()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


# Verb, title, link, channel, and whether it is an advert.
ACTIVITIES = [
    ("Watched", "Owls & 猫头鹰", f"{WATCH}owl00000001", "Night Birds", False),
    ("Watched", "Buy now", f"{WATCH}advert00001", "A Shop", True),
    ("Searched for", "绿茶 c++", "https://www.youtube.com/results?search_query=%E7%BB%BF%E8%8C%B6+c%2B%2B", "", False),
    ("Liked", "Watched pots", f"{WATCH}pots0000001", "Night Birds", False),
    ("Disliked", "Loud noises", f"{WATCH}loud0000001", "Night Birds", False),
    ("Subscribed to", "Tea House", f"{CHANNEL}{TEA_CHANNEL}", "", False),
    ("Viewed", "Big news", "https://www.youtube.com/post/Ugk1", "Night Birds", False),
    ("Watched", "a video that has been removed", "", "", False),
    ("Watched", f"{WATCH}private0001", f"{WATCH}private0001", "", False),
    ("Watched", "Owls & 猫头鹰", f"{WATCH}owl00000001", "Night Birds", False),
]  # fmt: skip


def json_record(verb, title, url, channel="", advert=False, *, time="2024-03-05T13:45:00Z"):
    record = {"header": "YouTube", "title": f"{verb} {title}", "time": time}
    if url:
        record["titleUrl"] = url
    if channel:
        record["subtitles"] = [{"name": channel, "url": CHANNEL + OWL_CHANNEL}]
    if advert:
        record["details"] = [{"name": "From Google Ads"}]
    return record


def html_record(verb, title, url, channel="", advert=False, *, time="Mar 5, 2024, 1:45:00 PM UTC"):
    title = title.replace("&", "&amp;")
    facts = f'{verb}\xa0<a href="{url}">{title}</a>' if url else f"{verb} {title}"
    if channel:
        facts += f'<br><a href="{CHANNEL}{OWL_CHANNEL}">{channel}</a>'
    details = "<b>详细信息：</b><br>来自 Google 广告<br>" if advert else ""
    return (
        '<div class="outer-cell"><div class="header-cell"><p>YouTube<br></p></div>'
        f'<div class="content-cell">{facts}<br>{time}<br></div><div class="content-cell"></div>'
        f'<div class="content-cell mdl-typography--caption"><b>产品：</b><br>YouTube<br>{details}'
        '<b>为什么？</b><br>Google 帐号的<br><a href="https://account.example/">设置</a></div></div>'
    )


def html_history(*records, style=""):
    body = f'<body><div class="mdl-grid">{"".join(records)}</div></body>'
    return f"<html><head><style>{style}</style></head>{body}</html>"


HISTORY_JSON = json.dumps(
    [json_record(*row, time=f"2024-03-05T13:45:{n:02}.987Z") for n, row in enumerate(ACTIVITIES)],
    ensure_ascii=False,
    indent=1,
)
HISTORY_HTML = html_history(
    *(html_record(*row, time=f"2024年3月5日 晚上9:45:{n:02} CST") for n, row in enumerate(ACTIVITIES))
)
SUBSCRIPTIONS = (
    "Channel Id,Channel Url,Channel Title\n"
    f'{OWL_CHANNEL},{CHANNEL}{OWL_CHANNEL},"Owls, mostly"\n'
    f"{TEA_CHANNEL},{CHANNEL}{TEA_CHANNEL},喝茶的人\n"
)
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<!-- <DT><A HREF="https://commented.example/">Not a bookmark</A> -->
<H1>Bookmarks</H1>
<DL><p>
  <DT><H3>Nature</H3>
  <DD>A note on the folder
  <DL><p>
    <DT><H3>鸟</H3>
    <DL><p>
      <DT><A HREF="https://youtu.be/owl00000001" ADD_DATE="1700000000" TAGS="owls,夜晚">猫头鹰 - YouTube</A>
      <DD>Quiet &amp; quick
    </DL><p>
    <DT><A HREF="https://moss.example/?a=1&region=north" ADD_DATE="1700000000000000">Moss > lawns</A>
  </DL><p>
  <DT><A HREF="javascript:if(1>0)alert('<a>')">A bookmarklet</A>
  <DT><A HREF="https://www.youtube.com/watch?v=owl00000001">The owl again</A>
  <dt><a href=https://undated.example/ add_date=soon>Undated</a>
</DL><p>
"""
OPML = """<?xml version="1.0"?>
<opml version="2.0"><body>
  <outline text="Folder">
    <outline text="Short" title="茶 &amp; 书" xmlUrl="https://tea.example/feed?a=1&amp;b=2"/>
    <outline text='Only text' xmlUrl='feed://text.example/rss'></outline>
  </outline>
  <!-- <outline text="Commented out" xmlUrl="https://old.example/"/> -->
  <outline title="The "best" R&D" description="<a href="x" title="no">us</a>" xmlUrl="https://rd.example/"/>
  <outline text="Again" xmlUrl="https://rd.example/"/>
  <outline text="Local" xmlUrl="file:///feed.xml"/>
</body></opml>
"""
PLAYLIST = """Video ID,Playlist video creation timestamp
owl00000001 ,2024-03-25T13:45:00+00:00
-ots0000001,2024-03-26T13:45:00+00:00
"""
POSTS = "https://www.reddit.com/r/Owls/comments"
VOTES = f"""id,permalink,direction
a1,{POSTS}/a1/barn_owl_at_dusk/,up
a2,{POSTS}/a2/%E7%8C%AB%E5%A4%B4%E9%B9%B0/,down
a3,{POSTS}/a3/changed_my_mind/,none
"""
LIKES = """window.YTD.like.part0 = [
  {"like": {"tweetId": "1403079689309016067", "fullText": "夜里的猫头鹰 &amp; owls https://t.co/a1"}},
  {"like": {"tweetId": "20"}}
]"""
POCKET = """title,url,time_added,tags,status
"Moss, not
lawns",https://moss.example/a,1700000000,garden|园艺,unread
https://cafe.example/b,https://cafe.example/b,1700000060,,archive
"""
LINKS = f"""https://moss.example/a
【手冲咖啡入门】 https://b23.tv/aB3dE5f，不错
- [Owls]({WATCH}owl00000001)
"""
DOCUMENTS = {
    "json": HISTORY_JSON,
    "html": HISTORY_HTML,
    "csv": SUBSCRIPTIONS,
    "bookmarks": BOOKMARKS,
    "opml": OPML,
    "playlist": PLAYLIST,
    "votes": VOTES,
    "likes": LIKES,
    "pocket": POCKET,
}
