"""An actor's last error, fit to be shown. A crash can quote anything, and people share screenshots of these."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from actors.llm.scrub import scrub
from actors.tree import Tree
from gateway.operations.config_shapes import MASK

LONGEST = 300
# A cookie is several secrets in one. Shorter runs than this are mostly its names.
_PIECE = re.compile(r"[A-Za-z0-9_-]{8,}")
# A private feed's key may be anywhere in its address but the host.
_ADDRESS = re.compile(r"""(://)(?:[^\s/]*@)?([^\s/?#'"]*)([^\s'"]*)""")


def known_secrets(tree: Tree) -> list[str]:
    """Each whole, then its pieces."""
    settings = tree.around.settings.value
    whole = {settings.embedding.api_key, settings.discovery.exa.api_key, settings.discovery.you.api_key}
    whole |= {settings.social.feed.api_key, settings.social.cover.api_key}
    whole |= {settings.channels.qq.api_key, settings.channels.speech.api_key, settings.openviking.api_key}
    whole |= {instance.api_key for instance in settings.llm.instances.values()}
    whole |= {secret.value for secret in tree.settings.secrets.value.values()}
    pieces = {piece for secret in whole for piece in _PIECE.findall(unquote(secret))}
    return sorted((whole | pieces) - {""}, key=len, reverse=True)


def without_secrets(error: str, secrets: Sequence[str]) -> str:
    if not error:
        return error
    error = _ADDRESS.sub(lambda found: found[1] + found[2] + ("/…" if found[3] else ""), error)
    for secret in secrets:
        error = error.replace(secret, MASK)
    # Cut last, or the start of a secret could go unrecognised.
    error = scrub(error)
    return error if len(error) <= LONGEST else f"{error[:LONGEST]}…"
