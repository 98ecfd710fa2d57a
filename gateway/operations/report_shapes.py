"""Requests and responses of daily and weekly reports."""

from attrs import frozen


@frozen
class ListRequest:
    pass


@frozen
class Reports:
    pass


@frozen
class ReportRequest:
    pass


@frozen
class Report:
    pass
