"""Finds the built-in model's files in the Hugging Face cache, or downloads them. It runs in the worker."""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm

TOKENIZER = "tokenizer.json"
WEIGHTS = "model.safetensors"
# A partial download that has not grown for this long belongs to no live process.
ABANDONED_AFTER_S = 15 * 60.0
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOTDIR)


class Unavailable(Exception):
    """Its argument names the failure."""


def cache_folder(repository: str) -> Path:
    return Path(constants.HF_HUB_CACHE, "--".join(("models", *repository.split("/"))))


def obtain(repository: str, progress: Callable[[float], None], *, may_download: bool) -> tuple[Path, Path]:
    """The tokenizer and the weights. Once they are here, the network is never asked again."""
    _delete_abandoned_downloads(repository)
    tokenizer, weights = (try_to_load_from_cache(repository, name) for name in (TOKENIZER, WEIGHTS))
    if isinstance(tokenizer, str) and isinstance(weights, str):
        return Path(tokenizer), Path(weights)
    if constants.HF_HUB_OFFLINE or not may_download:
        raise Unavailable("absent")
    progress(0.0)
    # The tokenizer is a fiftieth of the whole.
    return _download(repository, TOKENIZER, lambda _: progress(0.0)), _download(repository, WEIGHTS, progress)


def _download(repository: str, name: str, progress: Callable[[float], None]) -> Path:
    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: int = 1) -> None:
            self.n += n
            progress(self.n / self.total if self.total else 0.0)

    try:
        # The model is public, so the user's own token is not shown to a mirror.
        return Path(hf_hub_download(repository, name, token=False, tqdm_class=Bar))
    except (OSError, ValueError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        if getattr(error, "errno", None) in _DISK_FAULTS:
            raise Unavailable("disk") from error
        raise Unavailable(
            "certificate" if "CERTIFICATE" in f"{error}{error.__cause__}" else "download"
        ) from error


def _delete_abandoned_downloads(repository: str) -> None:
    """The library neither resumes nor removes what a killed process left."""
    with suppress(OSError):
        for partial in cache_folder(repository).glob("blobs/*.incomplete"):
            if time.time() - partial.stat().st_mtime > ABANDONED_AFTER_S:
                partial.unlink()
