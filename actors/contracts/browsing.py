"""What a source may ask of the user's own browser. The extension only carries responses, and parses none."""

from enum import StrEnum

from attrs import field, frozen

from storage.saved import SavedList


class Action(StrEnum):
    """What a test of capture may do, in this order. None changes an account. Each is named for its event."""

    SNAPSHOT = "snapshot"
    SCROLL = "scroll"
    CLICK = "click"
    VIEW = "view"


@frozen
class CaptureTest:
    # Its events carry this as `context.self_test`.
    id: str
    actions: tuple[Action, ...]


@frozen
class Save:
    """Put the page's item among the user's saves on its own site."""

    # Its own, so that it never takes over what came of an earlier one.
    id: str
    content_id: str
    to: SavedList


class SaveOutcome(StrEnum):
    SAVED = "saved"
    ALREADY_SAVED = "already_saved"
    UNSUPPORTED = "unsupported"
    LOGIN_REQUIRED = "login_required"
    # It failed, and the site was certainly not asked to save anything.
    NOT_PRESSED = "not_pressed"
    UNKNOWN = "unknown"


@frozen
class BrowserTask:
    """One visit, in one muted background tab. Its steps happen in the order of these fields."""

    # search, feed, hot, creator, related, comments, describe, account, test, save or look. Only for display.
    kind: str
    # The page to open. It must be one of the source's own sites.
    url: str
    # Responses that the page loads by itself are kept if their address contains one of these.
    capture: tuple[str, ...] = ()
    # A CSS selector of something to press once the page has loaded, such as a profile's tab. Never a write.
    press: str = ""
    # At most this many. It stops early when scrolling brings nothing more.
    scrolls: int = 0
    # Plain same-origin GETs, as paths with their query. Each gives one response, or the visit fails.
    fetch: tuple[str, ...] = ()
    # A global of the page, such as "__INITIAL_STATE__", to send back as JSON.
    state: str = ""
    # A CSS selector. The outer HTML of all that match is sent back.
    html: str = ""
    # In place of all those steps. Its tab is in front, since nothing is captured in a hidden one.
    test: CaptureTest | None = None
    # In their place too. It is the only task that changes an account.
    save: Save | None = None
    # Only reads whether that has been done.
    look: Save | None = None

    @property
    def is_given_once(self) -> bool:
        return self.test is not None or self.save is not None


@frozen
class Captured:
    url: str
    status: int
    body: str = field(repr=False)


class Ending(StrEnum):
    DONE = "done"
    # The extension saw a captcha or a login wall, and touched neither.
    CHALLENGE = "challenge"
    LOGGED_OUT = "logged_out"
    # The site sent the tab to another one, where the extension reads nothing.
    LEFT_SITE = "left_site"
    FAILED = "failed"


@frozen
class Visit:
    ending: Ending = Ending.DONE
    # Where the tab ended up.
    url: str = ""
    responses: tuple[Captured, ...] = ()
    state: str = field(default="", repr=False)
    html: str = field(default="", repr=False)
    # Those of a test's actions that the page allowed.
    performed: tuple[Action, ...] = ()
    # What came of a save or a look. Only the extension's own word makes it known.
    saving: SaveOutcome = SaveOutcome.UNKNOWN
