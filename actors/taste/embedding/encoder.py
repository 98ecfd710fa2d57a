"""A BERT sentence encoder in numpy: the mean of the last layer's token states."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

# The one figure of the model that the shapes of its weights do not give.
HEAD_WIDTH = 32
_NORM_EPSILON = 1e-12


class Encoder:
    """Raises OSError, ValueError or KeyError if the files are not a model of this kind."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self._weights = _map_safetensors(weights)
        self._words = self._weights["embeddings.word_embeddings.weight"]
        self._depth = sum(name.endswith(".attention.self.query.weight") for name in self._weights)
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def encode(self, texts: Sequence[str]) -> Floats:
        """The tokens of all the texts go through as one matrix, so no work is spent on padding."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        starts = np.cumsum([len(ids) for ids in tokens[:-1]], dtype=np.intp)
        states = self._embed(tokens)
        for number in range(self._depth):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, starts, f"{layer}.attention.self")
            states = self._add_and_norm(states, attended, f"{layer}.attention.output")
            widened = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states = self._add_and_norm(states, widened, f"{layer}.output")
        return np.stack([text.mean(axis=0) for text in np.split(states, starts)])

    def _embed(self, tokens: Sequence[Sequence[int]]) -> Floats:
        places = self._weights["embeddings.position_embeddings.weight"]
        first_segment = self._weights["embeddings.token_type_embeddings.weight"][0]
        states = np.concatenate([self._words[ids] + places[: len(ids)] for ids in tokens])
        return self._norm(states + first_segment, "embeddings.LayerNorm")

    def _attend(self, states: Floats, starts: NDArray[np.intp], name: str) -> Floats:
        """Each text attends only to itself."""
        roles = [
            np.split(self._dense(states, f"{name}.{role}"), starts) for role in ("query", "key", "value")
        ]
        return np.concatenate([_attention(*text) for text in zip(*roles, strict=True)])

    def _add_and_norm(self, states: Floats, change: Floats, name: str) -> Floats:
        return self._norm(states + self._dense(change, f"{name}.dense"), f"{name}.LayerNorm")

    def _dense(self, states: Floats, name: str) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, states: Floats, name: str) -> Floats:
        spread = np.sqrt(states.var(axis=1, keepdims=True) + _NORM_EPSILON)
        standard: Floats = (states - states.mean(axis=1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _attention(queries: Floats, keys: Floats, values: Floats) -> Floats:
    def by_head(states: Floats) -> Floats:
        return states.reshape(len(states), -1, HEAD_WIDTH).transpose(1, 0, 2)

    scores = by_head(queries) @ by_head(keys).transpose(0, 2, 1) / math.sqrt(HEAD_WIDTH)
    shares = np.exp(scores - scores.max(axis=2, keepdims=True))
    mixed: Floats = shares / shares.sum(axis=2, keepdims=True) @ by_head(values)
    return mixed.transpose(1, 0, 2).reshape(values.shape)


def _gelu(states: Floats) -> Floats:
    """The usual tanh approximation, since numpy has no erf."""
    gate: Floats = np.tanh(math.sqrt(2 / math.pi) * states * (1 + 0.044715 * states * states))
    return states * (1 + gate) / 2


def _map_safetensors(path: Path) -> dict[str, Floats]:
    """Mapped, not read: most of the file is the vectors of words that never come up."""
    content = np.asarray(np.memmap(path, np.uint8, mode="r"))
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header, data = json.loads(content[8:data_start].tobytes()), content[data_start:]
    return {
        name: data[slice(*tensor["data_offsets"])].view(np.float32).reshape(tensor["shape"])
        for name, tensor in header.items()
        if tensor.get("dtype") == "F32"
    }
