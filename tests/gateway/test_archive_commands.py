"""The commands, with no daemon, on a home that is not set up."""

import json
from pathlib import Path

from tests.running import run, run_json
from tests.standins.articles import PARAGRAPHS, TITLE, article, library_site
from tests.standins.network import on_socket


def test_archive_fetches_now_and_a_failure_takes_pasted_text(tmp_path):
    with on_socket(library_site()) as address:
        kept = run_json(tmp_path, "archive", f"{address}/a")
        failed = run(tmp_path, "archive", address.removeprefix("http://") + "/missing", "--json")
    assert (kept["status"], kept["title"]) == ("archived", TITLE)
    assert PARAGRAPHS[0] in Path(kept["path"]).read_text(encoding="utf-8")
    assert (failed.returncode, failed.stderr.splitlines()[-1]) == (
        1,
        f"{address}/missing was not found (HTTP 404).",
    )
    assert json.loads(failed.stdout)["path"] is None
    (copied := tmp_path / "copied.txt").write_bytes("镕炉\r\n正文".encode("gb18030"))
    assert run_json(tmp_path, "archives", "paste", 2, copied)["title"] == "镕炉"
    assert run(tmp_path, "archives", "list", "正文").stdout.splitlines() == [
        "#2 [Archived] 镕炉",
        f"  {address}/missing",
    ]


def test_a_listing_in_a_page_cannot_steer_the_terminal(tmp_path):
    site = library_site()
    site.pages["/code"] = article(markup="<pre>one\n\x9b2Jtwo</pre>")
    with on_socket(site) as address:
        run_json(tmp_path, "archive", f"{address}/code")
    assert "one\n2Jtwo" in run(tmp_path, "archives", "read", 1).stdout
