"""What the embedder is doing, in the words that the status shows."""

from attrs import frozen

from storage.wording import Cause, Refusal, Text


@frozen
class EmbeddingState:
    detail: Text
    ready: bool = False
    failing: bool = False
    # Whether new vectors are too far off to be worth waiting for.
    delayed: bool = False


OFF = EmbeddingState(
    Text("语义匹配已关闭，只按字词匹配。", "Matching by meaning is off; only words are matched.")
)
NOT_NEEDED_YET = EmbeddingState(
    Text("这次启动后还没有用到语义模型。", "The embedding model has not been needed since this start.")
)
READY = EmbeddingState(Text("语义匹配已就绪。", "Matching by meaning is ready."), ready=True)
CATCHING_UP = Text(
    "正在理解找到的内容，另一种语言的推荐会随后变准。",
    "Reading what was found for its meaning. Picks in another language will improve as this goes.",
)


def downloading(fraction: float) -> EmbeddingState:
    detail = Text(
        "正在下载语义模型（{done:.0%}），暂时只按字词匹配。",
        "Downloading the embedding model ({done:.0%}); only words are matched until then.",
    )
    return EmbeddingState(detail.fill(done=fraction), delayed=True)


def refused(refusal: Refusal) -> EmbeddingState:
    detail = Text("{why}新内容暂时只按字词匹配。", "{why} Meanwhile new items are matched by their words.")
    return EmbeddingState(
        detail.fill(why=refusal.text), failing=refusal.cause is not Cause.MISSING, delayed=True
    )
