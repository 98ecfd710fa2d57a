"""Who is heard. Only the owner's messages are stored, and a one-time code says who that is.

Each function that takes a connection is one transaction's work.
"""

import hmac
import re
import unicodedata
from collections.abc import Sequence
from sqlite3 import Connection

from attrs import evolve, field, frozen

from actors.channels.letters import KEPT_FOR_S, post
from actors.channels.protocol import LONGEST_TEXT, Arrival
from actors.taste.words import CJK
from storage import inbox, notes, outbox, writes
from storage.inbox import Attachment, Message, Stage
from storage.outbox import Letter, Purpose, Shown
from storage.records import clean_lines, clean_text
from storage.turns import Enclosed
from storage.wording import Cause, Language, Refusal, Text
from storage.writes import Account

CODE_DIGITS = 6
CODE_LASTS_S = 15 * 60.0
MOST_GUESSES = 5
MOST_UNANSWERED = 200
LONGEST_ENCLOSURE = 2_000
MOST_ATTACHMENTS = 6
MOST_LINKS = 5
LONGEST_LINK = 2_000

_WELCOME = Text(
    "绑定好了，从现在起我只听你的。发“推荐”看看我找到的东西，发链接我会存档，发“帮助”查看全部指令。",
    "We are paired, and I will listen to nobody else. Send “picks” for what I have found, "
    "a link to archive it, or “help” for everything else.",
)
_HERE = Text("我在。发“帮助”看看能说些什么。", "I am here. Send “help” for what you can say.")
_TOO_MANY = Text(
    f"一条消息里我只看前 {MOST_ATTACHMENTS} 个附件。",
    f"I look only at the first {MOST_ATTACHMENTS} things in a message.",
)
_FLOODED = Text(
    "还没回复的消息太多了，稍后继续接收。", "Too many messages wait for an answer, so no more are taken yet."
)


@frozen
class Standing:
    """What a channel keeps across a restart."""

    owner: Account | None = None
    reply_token: str = field(default="", repr=False)
    # Our own account on the platform, which the cursor belongs to.
    account: str = ""
    cursor: str = field(default="", repr=False)
    code: str = field(default="", repr=False)
    code_made_s: float = 0.0
    # Using the code spends all that are left.
    guesses: int = 0
    # How many messages the owner has sent, and when the last came.
    heard: int = 0
    heard_s: float = 0.0
    # Of the last message that showed any.
    language: Language = "zh"

    def code_at(self, now_s: float) -> str:
        is_live = 0 <= now_s - self.code_made_s < CODE_LASTS_S and self.guesses < MOST_GUESSES
        return self.code if is_live else ""


def load(db: Connection, channel: str) -> Standing:
    return notes.load(db, f"channel:{channel}", Standing)


def offer_code(db: Connection, channel: str, code: str, language: Language, now_s: float) -> Standing:
    """Whoever is the owner stays so until it is used."""
    return _save(
        db, channel, evolve(load(db, channel), code=code, code_made_s=now_s, guesses=0, language=language)
    )


def unbind(db: Connection, channel: str) -> Standing:
    """Nothing that was meant for one owner may reach the next."""
    inbox.clear(db, channel)
    outbox.clear(db, channel)
    for purpose in Purpose:
        writes.revoke_for_all(db, channel, purpose)
    standing = load(db, channel)
    return _save(db, channel, Standing(account=standing.account, cursor=standing.cursor))


def resume(db: Connection, channel: str, account: str) -> Standing:
    standing = load(db, channel)
    if standing.account == account:
        return standing
    return _save(db, channel, evolve(standing, account=account, cursor="", reply_token=""))


def admit(db: Connection, channel: str, arrivals: Sequence[Arrival], cursor: str, now_s: float) -> Standing:
    if arrivals and len(inbox.unanswered(db, channel)) >= MOST_UNANSWERED:
        raise Refusal(_FLOODED, Cause.UNAVAILABLE)
    standing = load(db, channel)
    for arrival in arrivals:
        if inbox.has(db, channel, arrival.message_id):
            continue
        guess, code = _guess_in(arrival), standing.code_at(now_s)
        if guess and code and hmac.compare_digest(guess, code):
            standing = _bind(db, channel, standing, arrival, now_s)
        elif guess and guess == standing.code:
            # Sent twice, or too late. Either way it is nothing to talk about.
            continue
        elif standing.owner and arrival.sender == standing.owner.id:
            standing = _hear(db, channel, standing, arrival, now_s)
        elif guess and code:
            standing = evolve(standing, guesses=standing.guesses + 1)
    if arrivals:
        inbox.prune(db, now_s - KEPT_FOR_S)
    return _save(db, channel, evolve(standing, cursor=cursor or standing.cursor))


def bounded(attachment: Attachment) -> Attachment:
    return evolve(
        attachment,
        handle=clean_text(attachment.handle, 300),
        text=clean_lines(attachment.text[:LONGEST_ENCLOSURE]),
        author=clean_text(attachment.author, 60),
    )


def _guess_in(arrival: Arrival) -> str:
    """A code that was said in a group is no secret."""
    digits = "".join(unicodedata.normalize("NFKC", arrival.text[:40]).split())
    return digits if re.fullmatch(f"[0-9]{{{CODE_DIGITS}}}", digits) and not arrival.is_in_group else ""


def _bind(db: Connection, channel: str, standing: Standing, arrival: Arrival, now_s: float) -> Standing:
    if not (standing.owner and standing.owner.id == arrival.sender):
        unbind(db, channel)
    owner = Account(arrival.sender, clean_text(arrival.sender_name, 60) or arrival.sender)
    # Sending the code is the permission to be answered. Pushes stay off.
    writes.permit(db, channel, owner, Purpose.REPLY, is_allowed=True)
    inbox.add(db, channel, arrival.message_id, Message(now_s, stage=Stage.ANSWERED))
    welcome = _WELCOME.say(standing.language)
    post(db, channel, Letter(f"welcome:{arrival.message_id}", Purpose.REPLY, welcome, now_s))
    return _having_heard(evolve(standing, owner=owner, guesses=MOST_GUESSES), arrival, now_s)


def _hear(db: Connection, channel: str, standing: Standing, arrival: Arrival, now_s: float) -> Standing:
    left_out = (
        [Attachment(Enclosed.FILE, problem=_TOO_MANY)] if arrival.attachments[MOST_ATTACHMENTS:] else []
    )
    message = Message(
        now_s,
        clean_lines(arrival.text[: LONGEST_TEXT + 1]),
        (*map(bounded, arrival.attachments[:MOST_ATTACHMENTS]), *left_out),
        tuple(clean_text(link, LONGEST_LINK) for link in arrival.shared_links[:MOST_LINKS]),
        _meant(db, channel, arrival),
        arrival.sent_s,
    )
    is_empty = not (message.text or message.attachments or message.shared_links)
    inbox.add(db, channel, arrival.message_id, evolve(message, stage=Stage.ANSWERED) if is_empty else message)
    if is_empty and arrival.is_in_group:
        post(
            db,
            channel,
            Letter(f"here:{arrival.message_id}", Purpose.REPLY, _HERE.say(standing.language), now_s),
        )
    language = _language_of(message.text) or standing.language
    return _having_heard(evolve(standing, language=language), arrival, now_s)


def _meant(db: Connection, channel: str, arrival: Arrival) -> Shown:
    """Numbers are those of the list that is quoted, or else of the last one."""
    for quote in (bounded(one) for one in arrival.attachments if one.kind is Enclosed.QUOTE):
        opening = quote.text.rstrip(".…")[:200]
        letter = outbox.with_receipt(db, channel, quote.handle) or outbox.beginning_with(db, channel, opening)
        if letter is None or letter.shown != Shown():
            return letter.shown if letter else Shown()
    return outbox.shown(db, channel)


def _having_heard(standing: Standing, arrival: Arrival, now_s: float) -> Standing:
    token = arrival.reply_token or standing.reply_token
    return evolve(standing, reply_token=token, heard=standing.heard + 1, heard_s=now_s)


def _language_of(text: str) -> Language | None:
    """A link, a number or an "ok" shows none."""
    words = re.sub(r"[!-~]*\.[a-z]{2}[!-~]*", "", text[:200])
    if re.search(f"[{CJK}]", words):
        return "zh"
    return "en" if len(re.findall("[a-zA-Z]", words)) >= 4 else None


def _save(db: Connection, channel: str, standing: Standing) -> Standing:
    notes.save(db, f"channel:{channel}", standing)
    return standing
