"""A user at a browser whose sites are all on, and what the daemon has been told of what they did."""

import json
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlencode

from actors.contracts.platforms import Platforms
from actors.sources.platforms import built_in_sources
from tests.extension.browsing import browsing
from tests.standins.browsed_sites import browsed_sites

PLATFORMS = Platforms(built_in_sources())
ALL_ON = dict.fromkeys(PLATFORMS.sources, True)
MOVEMENTS = ("snapshot", "view", "hover")
_OUTBOX = """new Promise((opened) => { indexedDB.open("openbiliclaw").onsuccess = (e) => opened(e.target.result); })
    .then((db) => db.transaction("outbox", "readwrite").objectStore("outbox"))"""


def key(url):
    return PLATFORMS.identify(url).key


def form(**fields):
    return urlencode(fields)


class User:
    def __init__(self, browser, sites):
        self.browser, self.sites = browser, sites
        self.page = self.site = None
        self._known = 0

    def open(self, name, url=None, *, is_watched=True):
        """In a new tab, which is being watched once this returns."""
        self.site, self.page = self.sites[name], self.browser.context.new_page()
        self.go(url or self.site.item, is_watched=is_watched)
        return self.page

    def go(self, url, *, is_watched=True):
        before = len(self.told("snapshot"))
        self.page.goto(url)
        if is_watched:
            self.browser.until(lambda: len(self.told("snapshot")) > before)

    def send(self, url, body, reply, *, status=200, method="POST", press="#press"):
        """Has the page make a request of its site, by a real press on something or with none."""
        self.site.answer_with(reply, status)
        request = {"url": url, "method": method, "body": body if isinstance(body, str) else json.dumps(body)}
        how = "byXhr" if self.site.uses_xhr else "byFetch"
        self.page.evaluate(f"request => {{ window.ready = () => {how}(request); }}", request)
        if press:
            self.page.click(press)
        return self.page.evaluate("window.answer" if press else "window.ready()")

    def told(self, *kinds):
        return [
            event for event in self.browser.events()[self._known :] if not kinds or event["kind"] in kinds
        ]

    def wait_for(self, kind, count=1):
        return self.browser.until(lambda: len(found := self.told(kind)) >= count and found)

    def did(self):
        """All but mere looking. A click on the page's marker comes last, so nothing is still on its way."""
        marker = key(self.site.marker)
        before = sum(event["item_key"] == marker for event in self.told("click"))
        self.page.click("#marker")
        self.browser.until(lambda: sum(event["item_key"] == marker for event in self.told("click")) > before)
        return [e for e in self.told() if e["kind"] not in MOVEMENTS and e["item_key"] != marker]

    def in_kernel(self, function):
        """Runs a function in the extension's own world within the page."""
        tab = f"(await chrome.tabs.query({{}})).findLast((tab) => tab.url === {json.dumps(self.page.url)}).id"
        run = f"chrome.scripting.executeScript({{target: {{tabId: {tab}}}, func: {function}}})"
        return self.browser.control.evaluate(f"async () => (await {run})[0].result")

    def outbox(self):
        read = "(box) => new Promise((read) => { box.getAll().onsuccess = (e) => read(e.target.result); })"
        return self.browser.control.evaluate(f"{_OUTBOX}.then({read})")

    def change_outbox(self, function, argument=None):
        change = f"""(box) => new Promise((done) => {{
            ({function})(box, argument);
            box.transaction.oncomplete = () => done();
        }})"""
        self.browser.control.evaluate(f"(argument) => {_OUTBOX}.then({change})", argument)

    def scripts(self):
        registered = self.browser.control.evaluate("chrome.scripting.getRegisteredContentScripts()")
        return {script["id"] for script in registered if script["id"].startswith(("capture:", "tap:"))}

    def stored(self, query):
        with closing(sqlite3.connect(self.browser.home / "openbiliclaw.db")) as db:
            return db.execute(query).fetchall()

    def _left_behind(self):
        stored = self.browser.control.evaluate("chrome.storage.local.get(null)")
        return [name for name in stored if name.startswith("left behind ")]

    def start_afresh(self):
        for page in self.browser.context.pages:
            if page.url.startswith("https:"):
                page.goto("about:blank")
                page.close()
        # What a page left behind is put in the outbox before it is removed, so the order matters.
        self.browser.until(lambda: not self._left_behind() and not self.outbox())
        self._known = len(self.browser.events())


@contextmanager
def watched_user(folder, built, settings=""):
    """The daemon's own sources are off, so that it sends the browser no task."""
    off = "".join(f"sources.{name}.enabled = false\n" for name in PLATFORMS.sources)
    with browsing(folder, built, off + settings) as browser:
        user = User(browser, browsed_sites())
        manifest = json.loads((built / "chromium" / "manifest.json").read_text(encoding="utf-8"))
        patterns = [pattern for pattern in manifest["optional_host_permissions"] if "://*/" not in pattern]
        browser.sites.update({host: site for site in user.sites.values() for host in site.hosts})
        browser.allow(patterns)
        assert browser.control.evaluate("origins => chrome.permissions.request({origins})", patterns)
        browser.choose(sites=ALL_ON)
        yield user
