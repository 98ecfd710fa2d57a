"""A word back when the user talks about a probe and gives no verdict."""

from actors.llm.calls import Job, ModelFailure, Priority
from actors.llm.models import Models
from actors.llm.packs import Prompt, Section, instructions
from actors.soul.probes import reason_of
from actors.soul.profile import Profile
from actors.soul.sketch import sketch
from storage.claims import Claim, Kind
from storage.records import clean_text
from storage.wording import Text

REPLY_TOKENS = 300
_NOTED = Text("记下了，不过现在没法回复：{why}", "I have noted that, but cannot reply now. {why}")


async def reply_about(models: Models, profile: Profile, probe: Claim, message: str) -> Text:
    would = "enjoy" if probe.kind is Kind.PROBE else "rather not see"
    sections = (
        Section("instructions", instructions(__package__, "probe_chat"), stable=True),
        Section("person", sketch(profile), 400, stable=True),
        Section("guess", f"You guessed that they would {would}: {probe.text.en}. {reason_of(probe).en}"),
        Section("message", f"They say: {message}"),
    )
    try:
        completion = await models.ask(Job.DIALOGUE, Priority.DIALOGUE, Prompt(sections, REPLY_TOKENS))
    except ModelFailure as failure:
        return _NOTED.fill(why=failure.text)
    said = clean_text(completion.text, 1000)
    return Text.verbatim(said)
