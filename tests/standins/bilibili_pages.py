"""Bilibili's search page as the extension would see it. No real one was recorded, so this is our own."""

from html import escape
from urllib.parse import parse_qs, urlsplit

from actors.contracts.browsing import Visit

NO_RESULTS = '<div class="search-nodata-container p_relative"><p>今天真是寂寞如雪啊~</p></div>'
ADVERT = """<div class="bili-video-card"><a href="//cm.bilibili.com/cm/api/fees/pc/sync/v2?msg=1">
<h3 class="bili-video-card__info--tit">广告</h3></a></div>"""


def card(row, picture=""):
    title, views = escape(row["title"]), row["counters"]["views"]
    return f"""<div class="bili-video-card is-rcmd"><div class="bili-video-card__wrap">
    <a href="//www.bilibili.com/video/{row["id"]}/"><picture><img src="{picture}"></picture>
      <span class="bili-video-card__stats--item"><svg></svg><span>{views / 10_000:.1f}万</span></span>
      <span class="bili-video-card__stats--item"><svg></svg><span>97</span></span>
      <span class="bili-video-card__stats__duration">{row["duration"] // 60:02}:{row["duration"] % 60:02}</span></a>
    <h3 class="bili-video-card__info--tit"><em class="keyword">{title[:1]}</em>{title[1:]}</h3>
    <a href="//space.bilibili.com/{row["author_id"]}">
      <span class="bili-video-card__info--author">{escape(row["author"])}</span>
      <span class="bili-video-card__info--date"> · 6-1</span></a></div></div>"""


class SearchPage:
    """A function from a browser task to its visit, over the videos of a `StandInBilibili`."""

    def __init__(self, site):
        self.site = site
        self.tasks = []

    def __call__(self, task):
        self.tasks.append(task)
        words = parse_qs(urlsplit(task.url).query)["keyword"][0].split()
        rows = [row for row in self.site.videos.values() if all(word in row["title"] for word in words)]
        html, needed = (
            ("".join(map(card, rows[:20])), ".bili-video-card")
            if rows
            else (NO_RESULTS, ".search-nodata-container")
        )
        return Visit(url=task.url, html=html if needed in task.html.split(", ") else "")
