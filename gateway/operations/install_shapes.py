"""This installation: starting at login, and its version."""

from attrs import frozen


@frozen
class AutostartSwitch:
    enabled: bool


@frozen
class Autostart:
    enabled: bool
