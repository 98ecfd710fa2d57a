"""One change to the settings and the secrets together: worked out and checked whole before any of it is written."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import field, fields_dict, frozen

from actors.settings.keys import Secrets, move_keys
from storage.home import Home, write_private
from storage.secrets import load_secrets, save_secrets
from storage.settings import JobChains, KeyPath, Settings
from storage.settings_edits import Changes, changed_table, changed_text
from storage.settings_file import read_table, read_text, settings_from, value_at
from storage.wording import Refusal

_CHAINS = [("llm", "chain"), *(("llm", "chains", job) for job in fields_dict(JobChains))]


@frozen
class Revision:
    text: str = field(repr=False)
    settings: Settings
    secrets: Secrets


def revise(home: Home, changes: Changes) -> Revision:
    """Writes nothing. A file with a bad value can be revised, by changes that put it right."""
    text = read_text(home)
    before = read_table(text, home)
    changes = {**dict(_chains_without_the_removed(before, changes)), **changes}
    after = changed_table(before, changes)
    settings_from(after, text, home)
    for_file, secrets = move_keys(before, after, changes, load_secrets(home))
    revised = changed_text(text, for_file)
    return Revision(revised, settings_from(read_table(revised, home), revised, home), secrets)


def save(home: Home, changes: Changes) -> None:
    """Keys go first. After a crash between the two files, a key for a new address is simply not used."""
    revision, earlier = revise(home, changes), load_secrets(home)
    if revision.secrets == earlier:
        write_private(home.settings, revision.text)
        return
    save_secrets(home, revision.secrets)
    try:
        write_private(home.settings, revision.text)
    except Refusal:
        save_secrets(home, earlier)
        raise


def _chains_without_the_removed(
    table: Mapping[str, Any], changes: Changes
) -> Iterator[tuple[KeyPath, object]]:
    removed = [
        path[-1] for path, value in changes.items() if path[:-1] == ("llm", "instances") and value is None
    ]
    for path in _CHAINS:
        if removed and isinstance(chain := value_at(table, path), list):
            yield path, [name for name in chain if name not in removed]
