"""The main job, done with an installed program from a folder that is not the checkout."""

import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.running import write_bookmarks, write_catalogue
from tests.samples import about, videos
from tests.standins.articles import PARAGRAPHS, article, library_site
from tests.standins.network import on_socket

PACKAGES = ("openbiliclaw", "gateway", "actors", "storage", "supervision")
# GBK has no Korean.
TITLE = "黑洞 우주"
CHINESE = re.compile("[一-鿿]")


@dataclass
class Program:
    command: list
    folder: Path
    variables: dict
    # What the user's terminal and file names are in.
    encoding: str = "utf-8"

    def start(self, *arguments, **streams):
        words = [str(word).encode(self.encoding) for word in ("--home", "我的 数据", *arguments)]
        return subprocess.Popen([*self.command, *words], cwd=self.folder, env=self.variables, **streams)

    def run(self, *arguments, piped=b"", exits=0):
        pipe = subprocess.PIPE
        with self.start(*arguments, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            try:
                out, errors = process.communicate(piped, timeout=300)
            finally:
                process.kill()
        assert process.returncode == exits and b"Traceback" not in errors, (arguments, errors.decode())
        return out.decode()

    def json(self, *arguments, **how):
        return json.loads(self.run(*arguments, "--json", **how))

    def file(self, name):
        return self.folder / Path(name.encode(self.encoding).decode(errors="surrogateescape"))

    @contextmanager
    def serving(self):
        with self.start("serve", "--port", 0, "--no-browser", stdout=subprocess.PIPE) as process:
            try:
                greeting = re.search(r"http://\S+", process.stdout.readline().decode())
                assert greeting, "the daemon did not start"
                with httpx.Client(base_url=greeting[0], trust_env=False, timeout=120) as http:
                    yield http
                self.run("stop")
                assert process.wait(60) == 0
            finally:
                process.kill()


def main_job(program, *, has_extension):
    for name in PACKAGES[1:]:
        (program.folder / name).mkdir(parents=True)
        (program.folder / name / "__init__.py").write_text("raise SystemExit('a decoy')", encoding="utf-8")
    _recommend(program)
    with program.serving() as http:
        _read_pages(http)
        download = http.get("/extension/openbiliclaw-chromium.zip")
        assert download.status_code == (200 if has_extension else 404)
        program.json("extension", "--firefox", exits=0 if has_extension else 1)
        assert program.json("recommend")["items"]
        _start_children(program)
        _pipe_text(program, http)
    assert "天文" in program.run("export")


def _recommend(program):
    write_bookmarks(program.file("书签.html"), about("天文", videos(15)))
    write_catalogue(program.file("目录.jsonl"), videos(40, first=1000))
    assert program.json("import", "书签.html")["imported"] == 15
    program.run("init", "--interest", "天文")
    program.run("sources", "add", "目录.jsonl", "--platform", "bilibili")
    assert program.json("discover")["admitted"] > 0
    cards = program.json("recommend")["items"]
    assert len(cards) == 10 and all(card["expression"] for card in cards), cards
    assert sum("天文" in card["up_name"] for card in cards) > 5, cards
    assert CHINESE.search(program.run("recommend"))


def _read_pages(http):
    needed = set()
    for path in ("/web", "/m", "/setup", "/profile", "/chat", "/settings", "/skills", "/agents"):
        zh, en = (http.get(path, headers={"Accept-Language": one}).text for one in ("zh-CN", "en"))
        assert '<html lang="zh-CN"' in zh and '<html lang="en"' in en, path
        assert len(CHINESE.findall(zh)) > len(CHINESE.findall(en)), path
        needed.update(re.findall(r'"(/static/[^"]+)"', en))
    assert needed
    for path in needed:
        assert http.get(path).status_code == 200, path


def _start_children(program):
    program.run("skills", "new", "mine")
    program.run("skills", "enable", "mine")
    site = library_site()
    site.pages["/a"] = article(title=TITLE)
    with on_socket(site) as address:
        assert program.json("archive", f"{address}/a")["title"] == TITLE
    assert PARAGRAPHS[0] in program.run("archives", "read", 1)


def _pipe_text(program, http):
    """Shells on Windows pipe GBK, or UTF-8 with a mark, whatever the locale."""
    for password, encoding in (("芝麻开门芝麻开门", "gbk"), ("天王盖地虎天王盖地虎", "utf-8-sig")):
        program.run("access", "password", piped=f"{password}\r\n".encode(encoding))
        assert http.post("/api/auth/login", json={"password": password}).status_code == 200, encoding
        http.cookies.clear()
