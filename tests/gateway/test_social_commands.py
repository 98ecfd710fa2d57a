"""The `social` commands, with a real daemon and the stand-in service on a socket."""

from pathlib import Path

from tests.running import daemon, run, run_json
from tests.standins.network import on_socket
from tests.standins.social import COVER, FEED, KEY, SocialService, sung, tune


def test_from_setting_up_to_a_post_and_a_cover(tmp_path):
    home, song, service = tmp_path / "home", tmp_path / "小星星.wav", SocialService()
    song.write_bytes(tune(1))
    service.result["posts"][0]["text"] += "\x9b2J\ud83d"
    with on_socket(service) as address, daemon(home) as running:
        for part, settings in (("feed", FEED), ("cover", COVER)):
            flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
            told = run(home, "social", f"setup-{part}", address, *flags, "--key", typed=KEY).stdout
            outlet, action, *also = told.rpartition("openbiliclaw writes allow ")[2].split()
            permission = {"outlet": outlet, "action": action, "also": also, "allowed": True}
            running.http.post("/writes/permissions", json=permission, headers={"Origin": running.url})
        assert "今晚有流星雨\\x9b2J\\ud83d" in run(home, "social", "feed").stdout
        assert run_json(home, "social", "publish", "你好")["receipt"] == "r1"
        service.mishaps = [502]
        unsure = run(home, "social", "like", "p1")
        assert unsure.returncode == 1 and "may or may not have arrived" in unsure.stderr
        assert "social poll asked:first" in run(home, "social", "cover", song, "--request-id", "first").stdout
        assert [one["state"] for one in running.http.get("/writes").json()["items"]] == [
            "sent",
            "unknown",
            "sent",
        ]
        assert running.http.post("/social/audio", json={"path": str(song)}).status_code in (401, 403)
        running.process.kill()
        running.process.wait()

        service.is_singing = False
        path = run(home, "social", "poll", "first").stdout.splitlines()[-1].strip()
        assert Path(path).read_bytes() == sung(tune(1))
    holding = [one.name for one in home.rglob("*") if one.is_file() and KEY.encode() in one.read_bytes()]
    assert holding == ["secrets.json"]
