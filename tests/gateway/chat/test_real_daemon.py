"""A real daemon, and stand-ins for both apps on real sockets."""

import socket
from contextlib import closing

import pytest

from tests.gateway.chat.chatting import links_in
from tests.running import daemon, run, until, write_catalogue
from tests.samples import about, videos
from tests.standins import articles, onebot
from tests.standins.network import on_socket
from tests.standins.wechat import StandInWeChat

VIDEOS = videos(40)
SETTINGS = """
language = "en"
embedding.provider = "off"
delivery = {picks_at = "", quiet_from = "", delights = false}
"""


class Owner:
    def __init__(self, name, phone):
        self.name, self.phone, self.http, self._read = name, phone, None, 0

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def view(self):
        return next(one for one in self.http.get("/channels").json()["items"] if one["name"] == self.name)

    def next_message(self):
        self._read += 1
        return until(lambda: self.phone.sent[self._read - 1 :])[0].text

    def ask(self, message):
        """Messages are answered in order, so this also shows that nothing else was sent before it."""
        self.phone.say(message)
        return self.next_message()

    def pair(self):
        self.post("/channels/code", name=self.name)
        assert "We are paired" in self.ask(self.view()["code"])

    def rest(self):
        """Until the last reply's receipt is stored, so that a kill cannot make it unknown."""
        until(lambda: not self.view()["undelivered"])


def topic_of(url):
    return next(video["category"] for video in VIDEOS if url.rstrip("/").endswith(video["id"]))


@pytest.mark.parametrize("name", ["wechat", "qq"])
def test_from_login_to_a_push_that_was_refused(tmp_path, name):
    is_wechat = name == "wechat"
    phone = StandInWeChat() if is_wechat else onebot.StandInOneBot()
    owner, stranger = Owner(name, phone), "stranger@im.wechat" if is_wechat else onebot.STRANGER
    phone.hold_s = 1
    with (
        on_socket(phone) if is_wechat else phone.serving() as url,
        on_socket(articles.library_site()) as site,
    ):
        address = f'channels.wechat.base_url = "{url}"' if is_wechat else ""
        (tmp_path / "config.toml").write_text(SETTINGS + address, encoding="utf-8")
        with daemon(tmp_path) as running:
            owner.http = running.http
            if is_wechat:
                key = owner.post("/channels/wechat/qr")["key"]
                phone.scan()
                assert owner.post("/channels/wechat/qr/poll", key=key) == {"state": "scanned"}
                phone.confirm()
                until(lambda: owner.post("/channels/wechat/qr/poll", key=key) == {"state": "done"})
            else:
                owner.post("/channels/qq", base_url=url, api_key=onebot.TOKEN)
            owner.pair()

            phone.say("help", sender=stranger)
            link = phone.say(f"{site}/a")
            phone.redeliver(link)
            assert f"#1 [Archived] {articles.TITLE}" in owner.next_message()

            owner.post("/interests", interests=["天文", "美食"])
            catalogue = write_catalogue(
                tmp_path / "videos.jsonl", about("天文", VIDEOS) + about("美食", VIDEOS)
            )
            run(tmp_path, "sources", "add", catalogue).check_returncode()
            owner.post("/discover")
            before = [*map(topic_of, links_in(owner.ask("recommend 6")))]
            disliked = " ".join(str(n) for n, topic in enumerate(before, 1) if topic == "美食")
            assert owner.ask(f"dislike {disliked}").count("less like") == before.count("美食") > 1
            after = [*map(topic_of, links_in(owner.ask("recommend 6")))]
            assert len(after) == 6 and after.count("美食") < before.count("美食")

            phone.say("remember that I like..")
            assert "Picks ready" in owner.ask("status")
            owner.rest()
            running.process.kill()

        with daemon(tmp_path) as running:
            owner.http = running.http
            until(lambda: owner.view()["state"] == "connected")
            phone.redeliver(link)
            assert "I like slow mornings" in owner.ask("slow mornings!!")

            owner.rest()
            phone.fail_polls(1) if is_wechat else phone.drop()
            until(lambda: owner.view()["state"] == "retrying")
            assert len(owner.post("/recommendations/reshuffle", limit=2)["items"]) == 2
            assert "Picks ready" in owner.ask("status")

            owner.rest()
            phone.refuses = True
            picks = [card["content_url"] for card in owner.post("/picks")["items"]]
            owner.post("/writes/permissions", outlet=name, action="picks", allowed=True)
            until(lambda: owner.view()["problem"])
            phone.refuses = False
            assert links_in(owner.ask("recent")) == picks != []
            assert articles.TITLE in owner.next_message()
    assert stranger not in {one.to for one in phone.sent}


def test_a_bridge_that_dials_us_is_paired_and_redials(tmp_path):
    (tmp_path / "config.toml").write_text(SETTINGS, encoding="utf-8")
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        url = f"ws://127.0.0.1:{free.getsockname()[1]}"
    owner = Owner("qq", onebot.StandInOneBot())
    with daemon(tmp_path) as running:
        owner.http = running.http
        owner.post("/channels/qq", mode="reverse", base_url=url, api_key=onebot.TOKEN)
        with owner.phone.dialling(url):
            owner.pair()
            owner.rest()
            owner.phone.drop()
            assert "picks / today" in owner.ask("help")
            assert owner.phone.connections == 2
