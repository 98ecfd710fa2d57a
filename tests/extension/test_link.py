from gateway.api.extension.typescript import declarations
from tests.extension.browsing import browsing
from tests.extension.conftest import ROOT


def test_the_typescript_messages_are_the_python_ones():
    assert (ROOT / "extension" / "src" / "wire.ts").read_text(encoding="utf-8").strip() == declarations()


def test_the_link_follows_pairing_outages_and_removal(tmp_path, built):
    with browsing(tmp_path, built) as browser:

        def network():
            return browser.daemon.http.get("/network").json()

        def reaches(state):
            return browser.until(lambda: browser.link()["state"] == state)

        def is_gone_once_killed():
            """Its alarm, or news of its own status, can bring it back between two looks."""
            browser.kill_worker()
            return not network()["extensions_online"]

        reaches("unpaired")
        assert [knock["code"] for knock in network()["knocks"]] == [browser.link()["code"]]
        browser.pair()
        browser.turn_on("zhihu", ["https://*.zhihu.com/*"])
        browser.stop_daemon()
        reaches("offline")
        browser.start_daemon()
        reaches("connected")
        browser.until(is_gone_once_killed)
        browser.choose(paused=True)
        browser.until(lambda: network()["extensions_online"])
        browser.daemon.http.post("/extension/keys/revoke", json={"id": network()["keys"][0]["id"]})
        reaches("unpaired")
        assert network()["extensions_online"] == 0
