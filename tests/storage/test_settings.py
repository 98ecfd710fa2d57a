import os

import pytest

from storage.home import Home
from storage.secrets import Secret, load_secrets, save_secrets
from storage.settings import Settings
from storage.settings_file import change_setting, load_settings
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


@pytest.mark.parametrize(
    "sources", ["", "[sources.feeds]\nshare = 2\n", "[sources]\nfeeds = { share = 2 }\n"]
)
def test_a_change_keeps_comments_and_everything_else(home, sources):
    home.settings.write_text(f'# mine\n[llm]\ntone = "plain"  # keep\n{sources}', encoding="utf-8")
    changed = change_setting(home, ("sources", "feeds", "enabled"), True)
    changed = change_setting(home, ("language",), "en")
    assert changed == load_settings(home)
    assert (changed.language, changed.source("feeds").enabled) == ("en", True)
    assert changed.source("feeds").share == (2 if sources else None)
    assert 'tone = "plain"  # keep' in home.settings.read_text(encoding="utf-8")


def test_a_broken_file_is_never_overwritten(home):
    home.settings.write_bytes(b"[pool\n")
    with pytest.raises(Refusal):
        change_setting(home, ("language",), "en")
    assert home.settings.read_bytes() == b"[pool\n"


def test_secrets_are_private_and_never_shown(home):
    save_secrets(home, {"site": Secret("hunter2")})
    loaded = load_secrets(home)
    assert loaded["site"].value == "hunter2"
    assert "hunter2" not in f"{loaded} {loaded['site']}"
    assert os.name != "posix" or home.secrets.stat().st_mode & 0o077 == 0
