"""The built-in model, seen from the daemon. It lives in a worker process, so its memory goes when it rests."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import trio

from actors.contracts.routes import proxy_variables
from actors.contracts.world import World
from actors.sources import processes
from actors.taste.embedding.meanings import Floats
from actors.taste.embedding.model import LONGEST_TEXT
from storage.records import clean_text
from storage.settings import NetworkSettings
from storage.wording import Cause, Refusal, Text

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A download reports every 10 MB.
LONGEST_SILENCE_S = 15 * 60.0

_VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # Mirrors serve plain HTTP downloads only.
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_SYMLINKS_WARNING": "1",
    "HF_HUB_VERBOSITY": "error",
}
# By the name that the worker gives to each.
_FAILURES = {
    "absent": Text(
        "语义模型还没有下载。运行 openbiliclaw 时会在后台下载，除非设置了 HF_HUB_OFFLINE。",
        "The embedding model is not here yet. The daemon downloads it, unless HF_HUB_OFFLINE is set.",
    ),
    "download": Text(
        "语义模型下载失败，稍后会自动重试。可以设置环境变量 HF_ENDPOINT=https://hf-mirror.com 改用镜像，"
        "或把 embedding.folder 设为存放模型文件的文件夹。",
        "The embedding model could not be downloaded, and will be tried again later. Set HF_ENDPOINT to a "
        "mirror such as https://hf-mirror.com, or embedding.folder to a folder that holds its files.",
    ),
    "certificate": Text(
        "下载语义模型时证书验证失败。请检查系统时间和代理，或用 SSL_CERT_FILE 指定证书。",
        "A certificate failed verification while downloading the embedding model. "
        "Check the clock and any proxy, or set SSL_CERT_FILE.",
    ),
    "disk": Text(
        "无法把语义模型（480 MB）保存到 {place}。请腾出空间，或用环境变量 HF_HOME 换一个可写的位置。",
        "The embedding model (480 MB) could not be saved in {place}. "
        "Free some space, or set HF_HOME to a folder that can be written.",
    ),
    "folder": Text(
        "{place} 里没有可用的 tokenizer.json 和 model.safetensors。请放入 {model} 的这两个文件，"
        "或清空 embedding.folder。",
        "{place} holds no usable tokenizer.json and model.safetensors. "
        "Put those of {model} there, or clear embedding.folder.",
    ),
    "damaged": Text(
        "语义模型的文件已损坏。删除 {place} 后会重新下载。",
        "The embedding model's files are damaged. Delete {place}, and they will be downloaded again.",
    ),
}
_STOPPED = Text(
    "语义模型的进程没能运行，稍后会自动重试。它需要约 500 MB 空闲内存。",
    "The embedding model's process failed to run, and will be tried again later. It needs about 500 MB of memory.",
)


class BuiltInModel:
    def __init__(self, world: World, folder: str, network: NetworkSettings, *, may_download: bool) -> None:
        # Nothing proves that a folder holds the same model.
        self.name = f"folder:{folder}" if folder else REPOSITORY
        self._world = world
        self._network = network
        self._order = {"repository": REPOSITORY, "folder": folder, "may_download": may_download}
        self._worker: trio.Process | None = None

    async def embed(self, texts: Sequence[str], downloading: Callable[[float], None]) -> Floats:
        try:
            worker = await self._running_worker()
            await _send(worker, [clean_text(text, LONGEST_TEXT) for text in texts])
            return await _receive_vectors(worker, downloading)
        except (
            OSError,
            EOFError,
            json.JSONDecodeError,
            trio.BrokenResourceError,
            trio.TooSlowError,
        ) as error:
            raise Refusal(_STOPPED, Cause.UNAVAILABLE) from error

    async def rest(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await processes.end(worker)

    async def _running_worker(self) -> trio.Process:
        if self._worker is None:
            # -P keeps the current folder off the import path.
            command = [sys.executable, "-P", "-m", "actors.taste.embedding.worker", json.dumps(self._order)]
            self._worker = await self._world.spawn(command, _VARIABLES | proxy_variables(self._network))
        return self._worker


async def _send(worker: trio.Process, texts: Sequence[str]) -> None:
    assert worker.stdin
    # A worker that has already left may have said why.
    with trio.fail_after(LONGEST_SILENCE_S), suppress(trio.BrokenResourceError):
        await worker.stdin.send_all(json.dumps(texts).encode() + b"\n")


async def _receive_vectors(worker: trio.Process, downloading: Callable[[float], None]) -> Floats:
    assert worker.stdout
    unfinished = b""
    while True:
        with trio.fail_after(LONGEST_SILENCE_S):
            received = await worker.stdout.receive_some()
        if not received:
            raise EOFError
        *lines, unfinished = (unfinished + received).split(b"\n")
        for line in lines:
            match json.loads(line):
                case {"downloaded": fraction}:
                    downloading(fraction)
                case {"vectors": rows}:
                    return np.array(rows, np.float32)
                case {"failure": failure, "place": place}:
                    why = _FAILURES[failure].fill(place=place, model=REPOSITORY)
                    raise Refusal(why, Cause.MISSING if failure == "absent" else Cause.UNAVAILABLE)
