"""Backups."""

from attrs import frozen

from storage.wording import Text


@frozen
class BackupRequest:
    # A file, or a folder to put one in.
    path: str
    with_secrets: bool = False


@frozen
class BackedUp:
    path: str
    bytes: int
    files: int
    has_secrets: bool
    # Links, files whose names Windows does not allow, and settings that could not be cleared of keys.
    left_out: list[str]
    notes: list[Text]
