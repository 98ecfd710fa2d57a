"""Requests and responses of lessons and their sharing."""

from attrs import frozen


@frozen
class ListRequest:
    pass


@frozen
class Lessons:
    pass


@frozen
class TeachRequest:
    pass


@frozen
class Lesson:
    pass


@frozen
class StaleRequest:
    pass


@frozen
class Sharing:
    pass
