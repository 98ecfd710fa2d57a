"""Ids that follow from what happened, so that importing it again adds nothing."""

import hashlib


def stable_id(origin: str, *facts: str) -> str:
    digest = hashlib.sha256("\n".join(facts).encode(errors="replace")).hexdigest()
    return f"{origin}:{digest[:32]}"
