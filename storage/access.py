"""Who may come in: the password, sessions and extensions' keys, all as digests, in one private file."""

import json

import cattrs
from attrs import field, frozen

from storage.home import Home, cannot_read, write_private
from storage.packing import pack, unpack

LOST_PASSWORD = "lost"


@frozen
class Session:
    id: str
    digest: str = field(repr=False)
    # The kind of device and its address, for the user to recognise it by.
    label: str
    began_s: float
    until_s: float | None = None
    # The id of the key that it was exchanged for, if any.
    key_id: str = ""

    def stands(self, now_s: float) -> bool:
        return self.until_s is None or now_s < self.until_s


@frozen
class Key:
    """An extension's. One that was paired works on this computer only, and a device key from anywhere."""

    id: str
    digest: str = field(repr=False)
    name: str
    made_s: float
    is_paired: bool
    # The extension that holds it. A device key belongs to the first that uses it.
    origin: str = ""


@frozen
class Credentials:
    password: str = field(default="", repr=False)
    sessions: tuple[Session, ...] = ()
    keys: tuple[Key, ...] = ()


def load_credentials(home: Home) -> Credentials:
    """A damaged file may have held a password, so it counts as one that nothing matches."""
    try:
        return unpack(home.access.read_text(encoding="utf-8"), Credentials)
    except FileNotFoundError:
        return Credentials()
    except (UnicodeError, json.JSONDecodeError, cattrs.BaseValidationError, TypeError):
        return Credentials(LOST_PASSWORD)
    except OSError as error:
        raise cannot_read(home.access, error) from error


def save_credentials(home: Home, credentials: Credentials) -> None:
    write_private(home.access, pack(credentials))
