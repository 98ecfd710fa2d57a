"""What the embedder needs from whatever makes its vectors."""

from collections.abc import Callable, Sequence
from typing import Protocol

from actors.taste.embedding.meanings import Floats
from storage.wording import Text

BATCH = 16
LONGEST_TEXT = 500
WIDEST_VECTOR = 8192

UNSTEADY_WIDTH = Text(
    "向量服务返回的维度一直在变，请检查 embedding.model 是否只对应一个模型。",
    "The embedding server keeps changing the width of its vectors. Check that embedding.model names one model.",
)


class Model(Protocol):
    # Stored with each vector. It changes whenever the vectors might.
    name: str

    async def embed(self, texts: Sequence[str], downloading: Callable[[float], None]) -> Floats:
        """Vectors for the first one or more of the texts.

        Raises `Refusal`, whose cause is MISSING if the model is merely not here yet.
        """

    async def rest(self) -> None:
        """Give back whatever is held between batches."""
