"""What each provider expects. Model names change too often to be listed."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from attrs import evolve, field, frozen

from storage.settings import InstanceSettings


@frozen
class Preset:
    label: str
    base_url: str
    # A window that its usual models all have.
    context_tokens: int
    needs_key: bool = True
    cap_field: str = "max_tokens"
    takes_schema: bool = True
    # Body fields that keep reasoning short, by the name that avoids each. The first that is not refused is sent.
    reasoning: Mapping[str, Mapping[str, object]] = field(factory=dict)
    # Whether it drops part of a prompt that is too long, and answers as if it had not.
    cuts_silently: bool = False


_EFFORT = {"reasoning_off": {"reasoning_effort": "none"}, "reasoning_low": {"reasoning_effort": "low"}}
_THINKING = {"reasoning_off": {"thinking": {"type": "disabled"}}}

PRESETS = {
    "openai": Preset(
        "OpenAI", "https://api.openai.com/v1", 128_000, cap_field="max_completion_tokens", reasoning=_EFFORT
    ),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1", 200_000),
    "deepseek": Preset(
        "DeepSeek", "https://api.deepseek.com/v1", 64_000, takes_schema=False, reasoning=_THINKING
    ),
    "gemini": Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", 128_000, reasoning=_EFFORT
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        32_000,
        reasoning={
            "reasoning_off": {"reasoning": {"enabled": False}},
            "reasoning_low": {"reasoning": {"effort": "low"}},
        },
    ),
    "moonshot": Preset(
        "Moonshot", "https://api.moonshot.cn/v1", 32_000, takes_schema=False, reasoning=_THINKING
    ),
    "ollama": Preset(
        "Ollama", "http://127.0.0.1:11434/v1", 4096, needs_key=False, reasoning=_EFFORT, cuts_silently=True
    ),
    "llama.cpp": Preset(
        "llama.cpp",
        "http://127.0.0.1:8080/v1",
        4096,
        needs_key=False,
        reasoning={"reasoning_off": {"chat_template_kwargs": {"enable_thinking": False}}},
    ),
}
_COMPATIBLE = Preset("OpenAI-compatible", "", 32_000, needs_key=False)


def preset_for(settings: InstanceSettings) -> Preset:
    """The provider "openai" stands for any compatible server, so there the address decides."""
    named = PRESETS[settings.provider]
    if not settings.base_url or _site(settings.base_url) == _site(named.base_url):
        return named
    if settings.provider != "openai":
        # A relay may want no key.
        return evolve(named, needs_key=False)
    site = _site(settings.base_url)
    # Other servers listen on llama.cpp's port too.
    known = (preset for name, preset in PRESETS.items() if name not in ("anthropic", "llama.cpp"))
    return next((preset for preset in known if _site(preset.base_url) == site), _COMPATIBLE)


def _site(url: str) -> str | int | None:
    """What tells one provider's address from another's: its port if it has one, or else its host."""
    try:
        parts = urlsplit(url)
        return parts.port or parts.hostname
    except ValueError:
        return None
