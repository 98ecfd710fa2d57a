"""The wire protocols of model servers. Each call is one request: retries and fail-over belong to the caller."""

from actors.contracts.world import World
from actors.llm.calls import Provider
from actors.llm.providers.anthropic_messages import AnthropicMessages
from actors.llm.providers.endpoint import Endpoint
from actors.llm.providers.openai_chat import OpenAiChat
from storage.settings import InstanceSettings


def provider_for(settings: InstanceSettings, key: str, world: World) -> Provider:
    endpoint = Endpoint(settings, key, world)
    return AnthropicMessages(endpoint) if settings.provider == "anthropic" else OpenAiChat(endpoint)
