"""Secrets are made here, and only their digests are kept."""

import hashlib
import hmac
import re
import secrets
import unicodedata

# 16 MB and about a quarter of a second a guess.
_SCRYPT_COST, _SCRYPT_BLOCK, _SCRYPT_PASSES = 2**14, 8, 5
_KEY = re.compile(r"obc_ext_(?P<id>[0-9a-f]{8})\.[\w-]{32,100}", re.ASCII)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def new_key() -> str:
    return f"obc_ext_{secrets.token_hex(4)}.{new_token()}"


def id_of_key(key: str) -> str | None:
    """None if it does not have a key's form."""
    found = _KEY.fullmatch(key)
    return found["id"] if found else None


def digest(secret: str) -> str:
    """For what is random enough that guessing is hopeless."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def password_digest(password: str, salt: str = "") -> str:
    salt = salt or secrets.token_hex(16)
    # A phone's Chinese keyboard may type the full-width forms.
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    derived = hashlib.scrypt(typed, salt=salt.encode(), n=_SCRYPT_COST, r=_SCRYPT_BLOCK, p=_SCRYPT_PASSES)
    return f"{salt}${derived.hex()}"


def is_password(password: str, stored: str) -> bool:
    return hmac.compare_digest(password_digest(password, stored.partition("$")[0]).encode(), stored.encode())
