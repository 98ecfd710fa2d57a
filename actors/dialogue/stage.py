"""What onlookers see of the conversation between commits: the reply being written, and that something moved."""

from attrs import frozen

from actors.contracts.news import DialogueMoved, News
from storage.turns import NO_WORDS
from storage.wording import Text
from supervision.broadcast import Broadcast
from supervision.latest import Tally


@frozen
class Draft:
    turn_id: str = ""
    text: str = ""
    # What the agent is doing meanwhile.
    activity: Text = NO_WORDS


class Stage:
    def __init__(self, news: Broadcast[News]) -> None:
        self.draft = Draft()
        # Rises with every commit, and with every piece of the draft.
        self.version = Tally(1)
        self._news = news

    def show(self, draft: Draft) -> None:
        """It is no news, since clients of the stream fetch everything again on each frame."""
        self.draft = draft
        self.version.advance()

    def moved(self) -> None:
        self.version.advance()
        self._news.publish(DialogueMoved())
