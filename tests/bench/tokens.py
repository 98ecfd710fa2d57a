"""The whole tree on the real catalogue and a virtual clock, with a stand-in model that counts o200k tokens."""

import random
import tempfile
from collections import Counter
from pathlib import Path

import bpe_openai
import trio

from actors.contracts.world import DAY_S, HOUR_S
from gateway.operations import table
from tests.bench.tastes import CATALOGUE, catalogue
from tests.in_process import event, product
from tests.standins.critic import IN_PROCESS, Critic, job_of
from tests.virtual_time import run_virtually

HISTORY = 500
TASTES = 8
FIRST_CARDS = 15
BATCHES = 10
# A call takes time, so the first cards are ready long before the pool is full.
CALL_S = 5


def history_of(videos):
    """Views and favourites from a few large categories."""
    chance = random.Random(1)
    large = [category for category, _ in Counter(video["category"] for video in videos).most_common(30)]
    tastes = chance.sample(large, TASTES)
    chosen = chance.sample([video for video in videos if video["category"] in tastes], HISTORY)
    return [event("favorite" if number % 5 == 0 else "view", video) for number, video in enumerate(chosen)]


def input_of(calls):
    return sum(call.input_tokens for call in calls)


async def until(condition):
    for _ in range(int(HOUR_S)):
        if await condition():
            return
        await trio.sleep(1)
    raise TimeoutError(condition.__name__)


async def live(folder, model):
    marks = {}

    def mark(name):
        marks[name] = len(model.calls)

    async def first_cards_written():
        [(ready,)] = await app.rows("SELECT count(*) FROM pool WHERE copy IS NOT NULL")
        return ready >= FIRST_CARDS

    async def restocked():
        status = await app(table.STATUS)
        return status["pool_available_count"] >= 0.9 * status["pool_target_count"] and not status["work"]

    settings = f'language = "zh"\nembedding.provider = "off"\n{IN_PROCESS}'
    async with product(folder, {"model.example": model}, settings=settings, scheduled=True) as app:
        await app.report(history_of(catalogue()))
        await app(table.SUBSCRIBE_FILE, address=str(CATALOGUE))
        await until(first_cards_written)
        await app.cards(FIRST_CARDS)
        mark("first cards")
        await trio.sleep(HOUR_S)
        mark("filled")
        for number in range(BATCHES):
            cards = await app.cards(10)
            await app.answer(cards[number], "like" if number % 3 else "dislike")
            await trio.sleep(DAY_S / BATCHES if number < BATCHES - 1 else 60)
        await until(restocked)
        mark("restocked")
        available = (await app(table.STATUS))["pool_available_count"]
        await trio.sleep(48 * HOUR_S)
        counted = await app.rows(
            "SELECT score IS NOT NULL AND written != '{}' FROM recommendations ORDER BY id"
        )
    return marks, [bool(done) for (done,) in counted], available


def measure():
    encoding = bpe_openai.get_encoding("o200k_base")
    model = Critic(count=lambda text: len(encoding.encode(text)))
    model.delay_s = CALL_S
    with tempfile.TemporaryDirectory() as folder:
        marks, by_model, available = run_virtually(live, Path(folder), model)
    set_up, after = (
        model.calls[: marks["first cards"]],
        model.calls[marks["first cards"] : marks["restocked"]],
    )
    day = model.calls[marks["filled"] : marks["restocked"]]
    cards = sum(by_model[FIRST_CARDS:])
    return {
        "init_input_tokens": input_of(set_up),
        "first_cards_judged_and_written": sum(by_model[:FIRST_CARDS]),
        "cards_served": len(by_model) - FIRST_CARDS,
        "cards_judged_and_written": cards,
        "input_tokens_per_card": round(input_of(after) / cards),
        "input_tokens_per_card_once_filled": round(input_of(day) / cards),
        "output_tokens_per_card": round(sum(call.output_tokens for call in after) / cards),
        "input_tokens_by_job": {
            job: input_of(call for call in after if job_of(call) == job) for job in model.titles
        },
        "candidates_judged": len(model.titles["evaluation"]),
        "reasons_written": len(model.titles["expression"]),
        "calls": len(model.calls),
        "available_at_end": available,
        "idle_tokens": sum(c.input_tokens + c.output_tokens for c in model.calls[marks["restocked"] :]),
    }
