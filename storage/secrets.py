"""Logins, kept apart from the settings in a file that only the user can read."""

import json
from collections.abc import Mapping

from attrs import field, frozen

from storage.home import Home, cannot_read, write_private
from storage.wording import Refusal, Text


@frozen
class Secret:
    """A value that stays out of every repr, log line and traceback."""

    value: str = field(repr=False)


def load_secrets(home: Home) -> dict[str, Secret]:
    try:
        stored = json.loads(home.secrets.read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise cannot_read(home.secrets, error) from error
    except ValueError:
        stored = None
    if not isinstance(stored, dict) or not all(isinstance(value, str) for value in stored.values()):
        raise Refusal(
            Text(
                f"{home.secrets} 已损坏。删除它，然后重新登录。",
                f"{home.secrets} is damaged. Delete it, then log in again.",
            )
        )
    return {name: Secret(value) for name, value in stored.items()}


def save_secrets(home: Home, secrets: Mapping[str, Secret]) -> None:
    write_private(home.secrets, json.dumps({name: secret.value for name, secret in secrets.items()}))
