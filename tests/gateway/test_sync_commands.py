"""Syncing from the command line with no daemon, against the stand-in Bilibili on a socket."""

from tests.actors.library.syncing import video
from tests.actors.library.writing import VIDEOS
from tests.running import run
from tests.standins.bilibili_writes import WritableBilibili
from tests.standins.network import on_socket


def test_a_command_finishes_its_own_sync(tmp_path):
    site = WritableBilibili(VIDEOS)
    with on_socket(site) as url:
        settings = f'learning = false\nembedding.provider = "off"\nsources.bilibili.base_url = "{url}"\n'
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        run(tmp_path, "sources", "login", "bilibili", "--cookie", typed=site.cookie)
        run(tmp_path, "saved", "add", "--later", "【标题】", video(0))
        refused = run(tmp_path, "saved", "sync", "--later")
        assert refused.returncode == 1 and "is not allowed" in refused.stdout and not site.posts
        assert refused.stdout.startswith(f"- {VIDEOS[0]['title']}\n")

        run(tmp_path, "writes", "allow", "bilibili", "watch_later")
        done = run(tmp_path, "saved", "sync", "--later", video(0))
        assert done.returncode == 0 and "Saved to Bilibili's Watch later." in done.stdout
        assert "Syncing…" in done.stderr

        assert "changes your accounts" in run(tmp_path, "saved", "auto-sync", "on").stderr
        added = run(tmp_path, "saved", "add", "--later", video(1))
        assert added.stdout == "Added to Watch later.\nSaved to Bilibili's Watch later.\n"
    assert site.watch_later == [one["id"] for one in VIDEOS[:2]]
    assert f"- {VIDEOS[0]['title']}\n" in run(tmp_path, "saved", "list", "--later").stdout
