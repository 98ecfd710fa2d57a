"""Requests and responses of skills."""

from attrs import frozen


@frozen
class Skills:
    pass


@frozen
class SwitchRequest:
    pass


@frozen
class Skill:
    pass


@frozen
class NewRequest:
    pass
