"""Requests and responses of the link archive."""

from attrs import frozen


@frozen
class AddRequest:
    pass


@frozen
class Task:
    pass


@frozen
class ListRequest:
    pass


@frozen
class Tasks:
    pass


@frozen
class TaskRequest:
    pass


@frozen
class Page:
    pass


@frozen
class RetryRequest:
    pass


@frozen
class TextRequest:
    pass
