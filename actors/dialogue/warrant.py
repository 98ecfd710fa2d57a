"""Whether the user asked for a change that the agent wants to make.

The agent reads titles and files, which anyone may have written. So its word is never enough: a change is made only
if it matches one that was read from the user's own message. Any other is offered to them, and waits for their yes.
"""

import re
from collections.abc import Iterable

from attrs import evolve

from actors.taste.words import folded
from storage.turns import Action, Wish

FILES = (Action.CREATE_FILE, Action.WRITE_FILE)


def warranted(wish: Wish, asked: Iterable[Wish], message: str) -> Wish | None:
    """The wish as it may be granted."""
    if wish.action is Action.SEND:
        # Even if they asked for it, they have not seen the words.
        return None
    for one in asked:
        if wish.action in FILES and one.action in FILES:
            # Only a file that the user named may be overwritten.
            return wish if _names(message, wish.subject) else evolve(wish, action=Action.CREATE_FILE)
        if wish.action is not one.action:
            continue
        if wish.action is Action.REMEMBER:
            return one
        is_any_card = wish.item is not None and not one.subject.isdecimal()
        if is_any_card or folded(wish.subject) == folded(one.subject):
            return wish
    return None


def _names(message: str, path: str) -> bool:
    """So data.md and old/a.md do not name a.md. Chinese has no spaces, so its characters may touch a name."""
    whole = rf"(?<![\w./-]){re.escape(folded(path))}(?![\w/-]|\.\w)"
    return re.search(whole, folded(message), re.ASCII) is not None
