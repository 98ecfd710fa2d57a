"""The agent's folder: what it can do there, and that it can do nothing beside it."""

import os

import pytest

from actors.dialogue import workspace as module
from actors.dialogue.workspace import LARGEST_BYTES, Workspace
from storage.wording import Refusal


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "beside.md").write_text("private")
    yield Workspace(tmp_path / "workspace")
    assert (tmp_path / "beside.md").read_text() == "private"
    assert {path.name for path in tmp_path.iterdir()} <= {"beside.md", "workspace"}


def refuses_everything(workspace, path, why):
    for use in (
        workspace.read,
        workspace.existing,
        workspace.delete,
        lambda path: workspace.write(path, "x"),
    ):
        with pytest.raises(Refusal, match=why):
            use(path)


def test_a_file_is_written_read_replaced_and_deleted(workspace):
    assert (workspace.listing(), workspace.existing("笔记/a.md")) == ([], None)
    workspace.write("笔记/a.md", "一\r\n二")
    assert workspace.read("./笔记/a.md") == "一\r\n二"
    workspace.write("笔记/a.md", "half \ud83d")
    assert (workspace.listing(), workspace.read("笔记/a.md")) == (["笔记/a.md"], "half \ufffd")
    workspace.delete("笔记/a.md")
    workspace.delete("笔记/a.md")
    with pytest.raises(Refusal, match="There is no"):
        workspace.read("笔记/a.md")


@pytest.mark.parametrize(
    "path", ["../beside.md", "a/../../beside.md", "..\\beside.md", "C:a.md", "{}/beside.md"]
)
def test_a_path_that_leaves_the_folder_is_refused(workspace, tmp_path, path):
    refuses_everything(workspace, path.format(tmp_path), "not inside the workspace")


@pytest.mark.parametrize(
    "path",
    [
        "",
        ".",
        "a//b.md",
        ".git/a.json",
        "NUL.txt",
        "com¹ .md",
        "a.md:b.md",
        "a.md.",
        ".. /a.md",
        "a\0.md",
        "\ud83d.md",
    ],
)
def test_a_name_that_some_system_would_misread_is_refused(workspace, path):
    refuses_everything(workspace, path, "cannot be a file's name")


@pytest.mark.parametrize("path", ["a/" * 9 + "a.md", "长" * 100 + ".md"])
def test_a_path_is_bounded(workspace, path):
    refuses_everything(workspace, path, "too long")


@pytest.mark.skipif(os.name == "nt", reason="making links needs a privilege")
def test_links_are_neither_followed_nor_listed(workspace, tmp_path):
    workspace.write("own.md", "")
    (workspace.root / "soft.md").symlink_to(tmp_path / "beside.md")
    (workspace.root / "dangling.md").symlink_to(tmp_path / "new.md")
    (workspace.root / "loop.md").symlink_to("loop.md")
    (workspace.root / "up").symlink_to(tmp_path)
    (workspace.root / "hard.md").hardlink_to(tmp_path / "beside.md")
    os.mkfifo(workspace.root / "pipe.md")
    for path in ("soft.md", "dangling.md", "loop.md", "up/beside.md", "up/new/a.md", "hard.md"):
        refuses_everything(workspace, path, "is a link")
    refuses_everything(workspace, "pipe.md", "not an ordinary file")
    assert workspace.listing() == ["own.md"]


@pytest.mark.parametrize("path", ["run.bat", "a.md.sh", "page.html", "notes"])
def test_only_text_formats_are_written(workspace, path):
    with pytest.raises(Refusal, match="Only these are written"):
        workspace.write(path, "x")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_are_read_as_people_save_them(workspace, encoding):
    workspace.root.mkdir()
    (workspace.root / "a.log").write_bytes("想看的电影".encode(encoding))
    assert workspace.read("a.log") == "想看的电影"


@pytest.mark.parametrize(
    ("data", "why"), [(b"\x89PNG\0\0", "not text"), (b"a" * (LARGEST_BYTES + 1), "64 KB")], ids=[0, 1]
)
def test_a_file_that_could_not_be_put_back_is_not_taken_for_absent(workspace, data, why):
    workspace.root.mkdir()
    (workspace.root / "a.txt").write_bytes(data)
    with pytest.raises(Refusal, match=why):
        workspace.existing("a.txt")


def test_a_refused_write_loses_nothing(workspace, monkeypatch):
    monkeypatch.setattr(module, "MOST_FILES", 2)
    workspace.write("a.md", "kept")
    with pytest.raises(Refusal, match="Cannot write"):
        workspace.write("a.md/b.md", "")
    workspace.write("b.md", "")
    with pytest.raises(Refusal, match="64 KB"):
        workspace.write("a.md", "字" * (LARGEST_BYTES // 2))
    with pytest.raises(Refusal, match="already has"):
        workspace.write("c.md", "")
    workspace.write("b.md", "still writable")
    assert (workspace.listing(), workspace.read("a.md")) == (["a.md", "b.md"], "kept")


def test_no_cell_runs_as_a_formula(workspace):
    workspace.write("a.CSV", '\ufeff=1+1,"@SUM(A1)",-3.5,-,a-b\n+A1;-2+3\t =A1,咖啡')
    safe = "'=1+1,\"'@SUM(A1)\",-3.5,-,a-b\n'+A1;'-2+3\t' =A1,咖啡"
    assert (workspace.root / "a.CSV").read_bytes() == safe.encode("utf-8-sig")
    workspace.write("a.CSV", workspace.read("a.CSV"))
    assert workspace.read("a.CSV") == safe
