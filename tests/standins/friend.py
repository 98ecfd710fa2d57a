"""What a stand-in model answers in a conversation, beside all that the critic answers."""

import inspect
import json

from tests.standins.critic import Critic
from tests.standins.llm import Hold, Reply, error

_OPENINGS = {
    "You are this person's content friend": "agent",
    "A person wrote this message": "reading",
    "A content recommender put": "stance",
    "Update the summary": "summary",
    "Say what the picture shows": "picture",
}


def part_of(call):
    return next((part for opening, part in _OPENINGS.items() if call.system.startswith(opening)), None)


def calls(*named):
    """A reply that calls tools, each given as its name and its arguments."""
    return Reply(tool_calls=tuple((name, json.dumps(arguments)) for name, arguments in named))


def results(call):
    """What the tools of this turn have said so far."""
    return [message["content"] for message in call.body["messages"] if message["role"] == "tool"]


def declared(call):
    """The description of each tool that the model may call."""
    return {tool["function"]["name"]: tool["function"]["description"] for tool in call.body.get("tools", ())}


def in_turn(*replies):
    """Gives these replies one after another, and then the last for ever."""
    ahead = list(replies)
    return lambda call: ahead.pop(0) if len(ahead) > 1 else ahead[0]


class Friend(Critic):
    """`talk` and `choose` take a call. `read` takes a message, and gives pairs of a kind and a subject."""

    def __init__(self, talk=lambda call: "Why is that?", read=lambda message: [], **options):
        super().__init__(**options)
        self.talk, self.read, self.choose = talk, read, lambda call: "unsure"

        # The parts of a conversation for which it answers 500.
        self.down = set()

    def _refusal(self, call):
        return error(500, "Down.") if part_of(call) in self.down else super()._refusal(call)

    def hold_next_reading(self, kind="remember", subject="nothing much"):
        """The settlement worker is then busy from the hold's `reached` to its `release`."""
        hold, usual = Hold(), self.read

        async def read_once(message):
            self.read = usual
            await hold.wait()
            return [(kind, subject)]

        self.read = read_once
        return hold

    def asked(self, part):
        return [call for call in self.calls if part_of(call) == part]

    async def _answer(self, call):
        match part_of(call):
            case "agent":
                return await _result(self.talk(call))
            case "reading":
                wishes = await _result(self.read(call.prompt))
                return json.dumps(
                    {"wishes": [{"kind": kind, "subject": subject} for kind, subject in wishes]}
                )
            case "stance":
                return json.dumps({"option": await _result(self.choose(call))})
            case "picture":
                return "An orange wall." if call.images else "NONE"
            case "summary":
                return f"Summed up {call.prompt.count('They: ')} exchanges."
        return super()._answer(call)


async def _result(value):
    return await value if inspect.isawaitable(value) else value
