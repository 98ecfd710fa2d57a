"""Real Chromium with the built extension, a real daemon, and stand-ins at every site's own address."""

import json
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager

import httpx
from playwright.sync_api import sync_playwright

from tests.browser.chromium import find_chromium
from tests.running import daemon
from tests.standins.websites import websites

PATIENCE_S = 90


class Browsing:
    def __init__(self, home):
        self.home, self._serving = home, ExitStack()
        self.daemon = self.context = self.sites = self.control = None

    def start_daemon(self):
        """On the port that it had before, if any."""
        port = httpx.URL(self.daemon.url).port if self.daemon else 0
        self.daemon = self._serving.enter_context(daemon(self.home, port=port))

    def stop_daemon(self):
        self._serving.close()

    @contextmanager
    def daemon_stopped(self):
        """It is started again after a failure too, since the next test may share it."""
        self.stop_daemon()
        try:
            yield
        finally:
            self.start_daemon()

    def until(self, condition, patience_s=PATIENCE_S):
        deadline = time.monotonic() + patience_s
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never came true"
            self.control.wait_for_timeout(100)
        return result

    def link(self):
        return self.control.evaluate("chrome.storage.session.get('link')").get("link", {"state": ""})

    def pair(self):
        [knock] = self.until(lambda: self.daemon.http.get("/network").json()["knocks"])
        self.daemon.http.post("/extension/pair", json={"id": knock["id"]})
        self.until(lambda: self.link()["state"] == "connected")

    def choose(self, **choices):
        self.control.evaluate("choices => chrome.storage.local.set(choices)", choices)

    def beat(self):
        """Any change of the choices is a heartbeat, at which the daemon looks in its queue."""
        chosen = self.control.evaluate("chrome.storage.local.get('sites')").get("sites", {})
        self.choose(sites={**chosen, "no such site": not chosen.get("no such site")})

    def allow(self, patterns):
        """Headless Chromium cannot show the prompt, so this agrees beforehand, as its settings page would."""
        with self.context.new_page() as settings:
            settings.goto("chrome://extensions")
            for pattern in patterns:
                settings.evaluate(
                    "([id, host]) => chrome.developerPrivate.addHostPermission(id, host)", [self.id, pattern]
                )

    def turn_on(self, name, patterns):
        self.allow(patterns)
        assert self.control.evaluate("origins => chrome.permissions.request({origins})", patterns)
        chosen = self.control.evaluate("chrome.storage.local.get('sites')").get("sites", {})
        self.choose(sites={**chosen, name: True})

    def kill_worker(self):
        session = self.context.new_cdp_session(self.control)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        session.detach()

    def events(self):
        """What the daemon has stored from the extension, in order."""
        query = "SELECT kind, item_key, text, verdict, details FROM events WHERE origin = 'client' ORDER BY position"
        with closing(sqlite3.connect(self.home / "openbiliclaw.db")) as db:
            db.row_factory = sqlite3.Row
            return [{**row, "details": json.loads(row["details"])} for row in db.execute(query)]


@contextmanager
def browsing(folder, built, settings="", locale="en-US"):
    """The daemon has been set up with one interest. The extension is installed, and not yet paired."""
    here = Browsing(folder / "home")
    here.home.mkdir()
    (here.home / "config.toml").write_text(f'embedding.provider = "off"\n{settings}', encoding="utf-8")
    with ExitStack() as stack:
        stack.callback(here.stop_daemon)
        here.start_daemon()
        here.daemon.http.post("/interests", json={"interests": ["咖啡"]})
        installed = shutil.copytree(built / "chromium", folder / "extension")
        (installed / "daemon.json").write_text(json.dumps({"address": here.daemon.url}), encoding="utf-8")
        here.sites = stack.enter_context(websites())
        flags = [
            f"--disable-extensions-except={installed}",
            f"--load-extension={installed}",
            "--no-proxy-server",
            "--disable-quic",
            f"--host-resolver-rules=MAP * 127.0.0.1:{here.sites.port}, EXCLUDE 127.0.0.1",
            "--ignore-certificate-errors",
        ]
        launch = stack.enter_context(sync_playwright()).chromium.launch_persistent_context
        here.context = stack.enter_context(
            launch(folder / "profile", executable_path=find_chromium(), args=flags, locale=locale)
        )
        worker = next(iter(here.context.service_workers), None) or here.context.wait_for_event(
            "serviceworker"
        )
        here.id = httpx.URL(worker.url).host
        # A page of the extension's own that runs none of its code, to call the browser's APIs from.
        here.control = here.context.new_page()
        here.control.goto(f"chrome-extension://{here.id}/daemon.json")
        yield here
