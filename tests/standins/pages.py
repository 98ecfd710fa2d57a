"""A site with no feed, whose front page lists its articles."""

from tests.standins.feeds import Answer, StandInSite

TITLES = (
    "Glazing with wood ash, step by step",
    "柴窑烧成的三十六个小时",
    "Why a teapot's lid should not fit tightly",
)
MENU = '<nav><a href="/about">About this site and its author</a></nav>'


def html(body, head=""):
    page = f"<!doctype html><html><head><title>The Kiln</title>{head}</head><body>{body}</body></html>"
    return Answer(page, headers={"content-type": "text/html; charset=utf-8"})


def cards(titles):
    return "".join(
        f'<article class="post post-{number}"><a href="/posts/{number}"><img src="/{number}.jpg"></a>'
        f'<h2><a href="/posts/{number}">{title}</a></h2><time datetime="2026-09-0{number}">Today</time>'
        f'<p>What number {number} is about.</p><a href="/people/{number}">Written by {"abcdef"[number] * 12}</a>'
        f'<a class="more" href="/posts/{number}#more">Continue reading this article</a></article>'
        for number, title in enumerate(titles, 1)
    )


class StandInListing(StandInSite):
    def __init__(self, page=None):
        super().__init__()
        self.show(page or html(f"{MENU}<main>{cards(TITLES)}</main>"))
        self.pages["/feed.xml"] = Answer("No such page.", 404)

    def show(self, page):
        self.pages["/"] = page
