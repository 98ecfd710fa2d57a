"""A recording as words, from a service that speaks OpenAI's transcription API."""

import json
from contextlib import suppress

from actors.contracts.world import World
from actors.sources.fetching import Form, fetch
from storage.settings import SpeechSettings
from storage.wording import Cause, Refusal, Text

TIMEOUT_S = 60.0
MOST_BYTES = 2**20

_REFUSED = Text(
    "语音转写服务返回了 HTTP {status}，请检查它的地址、密钥和模型名。",
    "The speech service answered HTTP {status}. Check its address, key and model.",
)
_UNREADABLE = Text("语音转写服务的回答里没有文字。", "The speech service's answer held no text.")


async def transcribe(world: World, service: SpeechSettings, wav: bytes) -> str:
    fetched = await fetch(
        world,
        f"{service.base_url.rstrip('/')}/audio/transcriptions",
        {"Authorization": f"Bearer {service.api_key}"} if service.api_key else {},
        trusted=lambda _: True,
        redirects=False,
        max_bytes=MOST_BYTES,
        body=Form({"model": service.model}, {"file": ("voice.wav", wav, "audio/wav")}),
        timeout_s=TIMEOUT_S,
    )
    if fetched.status != 200:
        raise Refusal(_REFUSED.fill(status=fetched.status), Cause.UPSTREAM)
    with suppress(ValueError, RecursionError):
        match json.loads(fetched.body):
            case {"text": str(words)}:
                return words
    raise Refusal(_UNREADABLE, Cause.UPSTREAM)
