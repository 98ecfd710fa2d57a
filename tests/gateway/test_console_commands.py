from tests.running import daemon, run, run_json


def test_the_daemons_actors_are_listed_and_restarted_and_without_one_it_says_so(tmp_path):
    alone = run(tmp_path, "actors", "list")
    assert alone.returncode == 1 and "is not running" in alone.stderr
    with daemon(tmp_path):
        assert run_json(tmp_path, "actors", "restart", "keeper") == {"ok": True}
        actors = run_json(tmp_path, "actors", "list")["actors"]
        assert [actor["name"] for actor in actors if actor["requested_restarts"]] == ["keeper"]
        listed = run(tmp_path, "actors", "list").stdout
        assert "Stocks and serves your feed" in listed and "zhihu" not in listed
        unknown = run(tmp_path, "actors", "restart", "nobody")
        assert unknown.returncode == 1 and "no actor called nobody" in unknown.stderr
