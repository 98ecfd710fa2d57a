"""Tasks of a test's own, put straight into the daemon's queue, and what the browser does with them."""

import sqlite3
import time
from contextlib import closing, contextmanager

from actors.contracts.browsing import BrowserTask, Visit
from storage import browser_tasks
from storage.packing import pack, unpack

PATTERNS = {
    "bilibili": ["https://*.bilibili.com/*"],
    "youtube": ["https://www.youtube.com/*"],
    "xiaohongshu": ["https://*.xiaohongshu.com/*"],
    "douyin": ["https://*.douyin.com/*"],
    "twitter": ["https://x.com/*"],
    "zhihu": ["https://*.zhihu.com/*"],
    "reddit": ["https://*.reddit.com/*"],
    "weibo": ["https://*.weibo.com/*", "https://m.weibo.cn/*"],
    "linuxdo": ["https://linux.do/*"],
}


@contextmanager
def database(browser):
    with closing(sqlite3.connect(browser.home / "openbiliclaw.db", timeout=30)) as db, db:
        yield db


def tabs(browser):
    """All but the harness's own, and the pages that open on installing."""
    listing = """async () => {
        const own = await chrome.tabs.getCurrent();
        const ours = (await chrome.runtime.getContexts({})).map(context => context.tabId);
        return (await chrome.tabs.query({})).filter(tab => tab.id > own.id && !ours.includes(tab.id));
    }"""
    found = browser.control.evaluate(listing)
    return [tab for tab in found if not tab.get("url", "").startswith(browser.daemon.url)]


class Queued:
    def __init__(self, browser, url, **steps):
        self.browser = browser
        with database(browser) as db:
            task = pack(BrowserTask("search", url, **steps))
            self.number = browser_tasks.enqueue(db, "zhihu", task, time.time(), asked_by_user=True)
        browser.beat()

    @property
    def row(self):
        with database(self.browser) as db:
            return next(row for row in browser_tasks.load(db) if row.id == self.number)

    def result(self):
        visit = unpack(self.browser.until(lambda: self.row.result), Visit)
        self.claims = self.row.claims
        with database(self.browser) as db:
            browser_tasks.remove(db, self.number)
        return visit
