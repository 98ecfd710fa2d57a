"""A model hub that holds one tiny model with random weights, of the same build as the real one."""

import hashlib
import json
import string

import numpy as np
import trio

WIDTH = 64
_VOCABULARY = ["[UNK]", *string.ascii_lowercase]


def tiny_model(padding_bytes=0):
    """The files, by name."""
    vocabulary = {letter: number for number, letter in enumerate(_VOCABULARY)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"max_length": 128, "strategy": "LongestFirst", "stride": 0},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [], "unk_token": "[UNK]"},
    }
    return {
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": _weights() + bytes(padding_bytes),
    }


def _weights():
    tables = {"word": len(_VOCABULARY), "position": 128, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in tables.items()}
    dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in (*dense, "intermediate.dense", "output.dense"):
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{name}.bias": (WIDTH,)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    chance, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        tensor = chance.standard_normal(shape, np.float32).tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + len(tensor)]}
        data += tensor
    described = json.dumps(header).encode()
    return len(described).to_bytes(8, "little") + described + data


class StandInHub:
    """An ASGI app that answers /OWNER/MODEL/resolve/REVISION/FILE."""

    def __init__(self, files):
        self.files = files
        self.requests = []
        # While this is set, a file's second half is held back.
        self.stalls = False

    async def __call__(self, scope, receive, send):
        name = scope["path"].rpartition("/")[2]
        self.requests.append((scope["method"], name, dict(scope["headers"])))
        content = self.files.get(name, b"")
        headers = {
            "x-repo-commit": "0" * 40,
            "etag": hashlib.sha256(content).hexdigest(),
            "content-length": str(len(content)),
        }
        encoded = [(key.encode(), value.encode()) for key, value in headers.items()]
        await send({"type": "http.response.start", "status": 200 if content else 403, "headers": encoded})
        body = content if scope["method"] == "GET" else b""
        await send({"type": "http.response.body", "body": body[: len(body) // 2], "more_body": True})
        while self.stalls and len(body) > 2**20:  # noqa: ASYNC110 (set from another thread)
            await trio.sleep(0.02)
        await send({"type": "http.response.body", "body": body[len(body) // 2 :]})
