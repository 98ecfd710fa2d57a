import os
import tomllib

import pytest

from storage.home import Home
from storage.secrets import Secret, load_secrets, save_secrets
from storage.settings import Settings
from storage.settings_edits import changed_text
from storage.settings_file import load_settings, value_at
from storage.wording import Refusal


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_no_file_means_the_defaults(home):
    assert load_settings(home) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_it_loads_as_notepad_saves_it(home, encoding):
    home.settings.write_bytes(
        '# 我的设置文件\r\nlanguage = "zh"\r\n[pool]\r\ntarget = 40\r\n'.encode(encoding)
    )
    settings = load_settings(home)
    assert (settings.language, settings.pool.target) == ("zh", 40)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('\n[pool]\ntarget = "many"\n', "line 3: pool.target must be a whole number from 1 to 30000"),
        ("[pool]\ntarget = true\n", "line 2: pool.target must be"),
        (
            "[server]\nport = 1\n[pool]\ntargt = 5\n",
            "line 4: pool.targt is not a setting (did you mean target?)",
        ),
        (
            '[sources.a]\nenabled = true\n[sources.b]\nenabled = "yes"',
            "line 4: sources.b.enabled must be true or false",
        ),
        ("# note\nserver.port = 70000\n", "line 2: server.port"),
        ("pool = 3\n", "line 1: pool must be a [pool] section"),
        ("language = zh\n", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_key_and_line(home, text, named):
    home.settings.write_text(text, encoding="utf-8")
    with pytest.raises(Refusal) as refusal:
        load_settings(home)
    assert named in refusal.value.text.en


LAYOUTS = [
    "",
    '[llm]\nchain = ["a"]  # keep\n\n[llm.instances.a]\nmodel = "x"\n\n# keep\n[sources.feeds]\nshare = 2\n',
    '[llm.instances.a]\nmodel = "x"\n[pool]  # keep\ntarget = 5\n[llm]\ntone = "plain"\n[llm.instances.z]\nmodel = "z"',
    '# keep\nllm.chain = ["a"]\nllm.instances.a.model = "x"\nsources.feeds.share = 2\npool.target = 5\n',
    '[llm]\ninstances.a = { model = "x" }  \nchains.soul = ["a"]\n# keep\n[sources]\nfeeds = { share = 2 }\n',
    'llm = { chain = ["a"], instances = { a = { model = "x" } } }\n# keep\n',
]
CHANGES = [
    {("language",): "en", ("sources", "feeds", "enabled"): True, ("pool", "target"): None},
    {
        ("llm", "instances", "我的 b.2", "model"): 'a "b"\\',
        ("llm", "chain"): ["我的 b.2"],
        ("llm", "scrub"): False,
    },
    {("llm", "instances", "a"): None, ("llm", "chains", "dialogue"): [], ("network", "route"): "direct"},
    {("llm", "instances", "a", "model"): "y", ("llm", "instances", "a", "input_price"): 0.5},
]


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("changes", CHANGES)
def test_changes_keep_comments_and_everything_else_in_any_layout(text, changes):
    changed = changed_text(text, changes)
    before, after = tomllib.loads(text), tomllib.loads(changed)
    assert {path: value_at(after, path) for path in changes} == changes
    assert changed.count("# keep") == text.count("# keep")
    for untouched in (("sources", "feeds", "share"), ("llm", "tone"), ("llm", "instances", "z")):
        assert value_at(after, untouched) == value_at(before, untouched)


def test_secrets_are_private_and_never_shown(home):
    save_secrets(home, {"site": Secret("hunter2")})
    loaded = load_secrets(home)
    assert loaded["site"].value == "hunter2"
    assert "hunter2" not in f"{loaded} {loaded['site']}"
    assert os.name != "posix" or home.secrets.stat().st_mode & 0o077 == 0


def test_a_key_is_added_to_a_file_whose_last_line_is_open():
    assert tomllib.loads(changed_text("sources.feeds.share = 2", {("learning",): False})) == {
        "sources": {"feeds": {"share": 2}},
        "learning": False,
    }
