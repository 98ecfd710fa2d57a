"""Carries each sync's items through the ledger."""

from collections.abc import Mapping

from actors.contracts.surroundings import Surroundings
from actors.library.ledger import Ledger
from actors.sources.link import Link
from supervision.supervisor import Child


class Syncer:
    def __init__(self, around: Surroundings, ledger: Ledger, links: Mapping[str, Link]) -> None:
        self._around = around

    def children(self) -> list[Child]:
        return []
