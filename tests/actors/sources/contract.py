"""What the contract suite needs to know of a source. Each has a module in `cases/` whose `case(folder)` gives one."""

from collections.abc import Callable

from attrs import Factory, frozen


@frozen(kw_only=True)
class Case:
    # Spellings of links, each with the key that it must come to.
    links: dict[str, str]
    # The far side: ASGI apps by host, and for a source that is read in the browser, a function from task to visit.
    hosts: dict = Factory(dict)
    browser: Callable | None = None
    # Makes every list that the stand-in gives an empty one, spelled as the site spells it.
    empty: Callable[[], None]
    # Makes the stand-in treat the user as logged out. Nothing, if the source has no login.
    log_out: Callable[[], None] | None = None
    # The operations that then fail. All others must carry on.
    fail_when_logged_out: tuple[type, ...] = ()
    # It finds something, and with `has_second_page` something else on page 2.
    query: str = ""
    has_second_page: bool = False
    # The address of an item that has related items and comments, and the id of a creator with uploads.
    seed: str = ""
    creator: str = ""
    # What the user pastes to connect their account, and what they subscribe to.
    pasted: str = ""
    address: str = ""
