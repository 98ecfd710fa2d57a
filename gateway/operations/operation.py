"""What an operation is. The table lists them."""

from enum import StrEnum

from attrs import frozen


class Effect(StrEnum):
    READS = "reads"
    WRITES = "writes"
    DELETES = "deletes"


class Access(StrEnum):
    """Who may call it over HTTP."""

    PUBLIC = "public"
    # This computer's own pages, or anyone who has logged in.
    USER = "user"
    # The paired extension, since these carry what the user's browser sees.
    EXTENSION = "extension"
    # A page on this computer, ours or one that the user listed.
    LOCAL = "local"
    # Our own page on this computer, since it lets something new in.
    OWN_PAGE = "own_page"
    # It names a local file or hands over everything, so it needs the home's own token.
    OWNER = "owner"


@frozen
class Operation:
    method: str
    # "module.function" under `handlers`.
    name: str
    # A part in braces is a field of the request.
    path: str
    request: type
    response: type
    effect: Effect
    access: Access = Access.USER
    # 202 where existing clients expect it.
    status: int = 200
    # What HTTP answers for a value that cannot be used.
    invalid_status: int = 422
    # Its clients read a refusal's code and sentence from an object under "detail".
    has_coded_errors: bool = False

    @property
    def in_path(self) -> list[str]:
        return [part.strip("{}") for part in self.path.split("/") if part.startswith("{")]
