"""Extensions on this computer that ask to be paired, until the user answers or they give up."""

from attrs import define, field, frozen

from storage.access import Key

WAITS_S = 90.0
MOST_WAITING = 5


@frozen
class Knock:
    key: Key
    at_s: float

    @property
    def code(self) -> str:
        """The extension shows the same, so the user can tell it from another that is asking."""
        return f"{int(self.key.digest, 16) % 10**6:06}"


@define
class Knocks:
    _by_origin: dict[str, Knock] = field(factory=dict)

    def waiting(self, now_s: float) -> list[Knock]:
        self._by_origin = {by: k for by, k in self._by_origin.items() if abs(now_s - k.at_s) < WAITS_S}
        return list(self._by_origin.values())

    def note(self, knock: Knock) -> bool:
        """Whether it is a new one. An extension repeats its knock for as long as it waits."""
        before = [one.key.digest for one in self.waiting(knock.at_s)]
        if len(before) >= MOST_WAITING and knock.key.origin not in self._by_origin:
            return False
        self._by_origin[knock.key.origin] = knock
        return knock.key.digest not in before

    def take(self, digest: str, now_s: float) -> Knock | None:
        knock = next((one for one in self.waiting(now_s) if one.key.digest == digest), None)
        return knock and self._by_origin.pop(knock.key.origin)
