"""This installation: starting at login."""

from typing import Literal, TypeAlias

from attrs import frozen

from storage.wording import Text

AutostartState: TypeAlias = Literal[
    "on", "off", "switched_off", "other_home", "other_install", "vanished", "unsupported"
]


@frozen
class AutostartSwitch:
    enabled: bool


@frozen
class Autostart:
    # Whether the next login starts this installation, on this home.
    enabled: bool
    state: AutostartState
    message: Text
    # The file or registry value that holds the entry. Empty where there can be none.
    location: str = ""
