"""What the agent's prompt gives up for a model with a small window."""

from collections.abc import Sequence

from attrs import evolve

from actors.llm.calls import Job, Message, ModelFailure
from actors.llm.models import Models
from actors.llm.packs import Pack, Prompt

# Tools are of no use without this much left for the profile and for what they find.
ROOM_TO_WORK_TOKENS = 700
SHORT_REPLY_TOKENS = 300
SHORTEST_RESULT = 200
CUT = "\n(The rest is cut off.)"


async def with_tools_if_room(models: Models, prompt: Prompt) -> Prompt:
    try:
        await models.preview(
            Job.DIALOGUE, evolve(prompt, reply_tokens=prompt.reply_tokens + ROOM_TO_WORK_TOKENS)
        )
    except ModelFailure:
        return evolve(prompt, tools=(), reply_tokens=SHORT_REPLY_TOKENS)
    return prompt


async def with_results_cut(models: Models, prompt: Prompt) -> tuple[Prompt, Pack]:
    """Raises `ModelFailure` if it does not fit even so."""
    while True:
        try:
            return prompt, await models.preview(Job.DIALOGUE, prompt)
        except ModelFailure:
            if (history := _longest_result_halved(prompt.history)) is None:
                raise
            prompt = evolve(prompt, history=history)


def _longest_result_halved(history: Sequence[Message]) -> list[Message] | None:
    results = (one for one in history if one.role == "tool" and len(one.text) > SHORTEST_RESULT)
    if (longest := max(results, key=lambda one: len(one.text), default=None)) is None:
        return None
    halved = evolve(longest, text=longest.text[: len(longest.text) // 2] + CUT)
    return [halved if one is longest else one for one in history]
