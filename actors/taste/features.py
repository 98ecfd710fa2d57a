"""Items as sparse vectors of hashed words, tags and author."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from actors.taste.words import CJK_RANGES, normalise, spaced_words, stem
from storage.records import Item
from supervision.right_of_way import giving_way

Floats: TypeAlias = NDArray[np.float32]
Vectors: TypeAlias = "csr_array[np.float32, tuple[int, int]]"

BITS = 20
WIDTH = 1 << BITS
# How much of two items' similarity comes from their words, their tags and their author.
BLOCK_SHARES = (0.4, 0.4, 0.2)
BODY_WEIGHT = 0.35
BODY_LENGTH = 240
SINGLE_CHARACTER_WEIGHT = 0.5
_CHUNK = 1000


@frozen
class Document:
    title: str = ""
    body: str = ""
    tags: tuple[str, ...] = ()
    author: str = ""
    # A typed interest or query. Its characters count in pairs only, or 天文 would match every 天 and 文.
    is_phrase: bool = False

    @classmethod
    def of(cls, item: Item, found_with: str = "") -> "Document":
        body = f"{found_with} {item.author} {item.text[:BODY_LENGTH]}"
        return cls(" ".join((item.title, *item.tags[:6])), body, item.tags, item.author)


@frozen(eq=False)
class Terms:
    """Unweighted counts, a row for each document."""

    blocks: tuple[Vectors, ...]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Terms":
        starts = range(0, max(len(documents), 1), _CHUNK)
        return cls.stack([_count(documents[start : start + _CHUNK]) for start in giving_way(starts)])

    @classmethod
    def stack(cls, parts: Sequence["Terms"]) -> "Terms":
        return cls(tuple(stack(same) for same in zip(*(part.blocks for part in parts), strict=True)))

    def take(self, rows: NDArray[np.intp]) -> "Terms":
        return Terms(tuple(block[rows] for block in self.blocks))

    def rarity(self) -> Floats:
        """The inverse document frequency of every term."""
        rows = self.blocks[0].shape[0]
        terms, counts = np.unique(np.concatenate([b.indices for b in self.blocks]), return_counts=True)
        rarity = np.full(WIDTH, np.log(rows + 1) + 1, np.float32)
        rarity[terms] = np.log((rows + 1) / (np.minimum(counts, rows) + 1)) + 1
        return rarity

    def vectors(self, rarity: Floats) -> Vectors:
        words, tags, author = (
            _scaled(block, block.data * rarity[block.indices], share**0.5)
            for block, share in zip(self.blocks, BLOCK_SHARES, strict=True)
        )
        return words + tags + author


def stack(parts: Sequence[Vectors]) -> Vectors:
    return parts[0] if len(parts) == 1 else csr_array(vstack(parts, format="csr"))


def compact(vectors: Vectors) -> tuple[Vectors, NDArray[np.int32]]:
    """The same rows over only the columns in use, and which columns those are."""
    used, places = np.unique(vectors.indices, return_inverse=True)
    return csr_array((vectors.data, places, vectors.indptr), shape=(vectors.shape[0], len(used))), used


def only_terms(vectors: Vectors, terms: NDArray[np.intp]) -> Vectors:
    """As `vectors[:, terms]` for terms in order, without its pass over every possible term."""
    places = np.searchsorted(terms, vectors.indices)
    kept = np.append(terms, WIDTH)[places] == vectors.indices
    starts = np.append(0, np.cumsum(kept))[vectors.indptr]
    return csr_array((vectors.data[kept], places[kept], starts), shape=(vectors.shape[0], len(terms)))


def pair_term(pair: str) -> int:
    """The column of two neighbouring Chinese characters."""
    return int(_hashed(np.array([ord(pair[0]) << 16 | ord(pair[1])], np.uint64))[0])


def weighted_sum(vectors: Vectors, weights: Floats) -> Floats:
    return np.asarray(vectors.T @ weights, np.float32)


def _scaled(block: Vectors, data: Floats, length: float) -> Vectors:
    sizes = np.diff(block.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    norms = np.sqrt(np.bincount(rows, data * data, len(sizes)))
    scaled = (data * length / norms[rows]).astype(np.float32)
    return csr_array((scaled, block.indices, block.indptr), shape=block.shape)


def _count(documents: Sequence[Document]) -> Terms:
    phrases = np.array([document.is_phrase for document in documents], bool)
    titles = _text([document.title for document in documents], phrases)
    bodies = _text([document.body for document in documents], phrases)
    words = titles.sqrt() + bodies.sqrt() * np.float32(BODY_WEIGHT)
    tags = _named([[f"#{normalise(tag)}" for tag in d.tags] for d in giving_way(documents)])
    authors = _named([[f"@{normalise(d.author)}"] if d.author else [] for d in giving_way(documents)])
    return Terms((words, tags, authors))


def _text(texts: Sequence[str], phrases: NDArray[np.bool_]) -> Vectors:
    normalised = [normalise(text) for text in giving_way(texts)]
    return _named([spaced_words(text) for text in giving_way(normalised)]) + _characters(normalised, phrases)


def _characters(texts: Sequence[str], phrases: NDArray[np.bool_]) -> Vectors:
    """Single characters and neighbouring pairs, for all the texts in one pass."""
    codes = np.frombuffer("".join(f"{text} " for text in texts).encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
    counted = np.logical_or.reduce([(low <= codes) & (codes <= high) for low, high in CJK_RANGES])
    starts_pair = counted & np.roll(counted, -1)
    alone = ~starts_pair & ~np.roll(starts_pair, 1)
    single, pair = np.flatnonzero(counted & (alone | ~phrases[rows])), np.flatnonzero(starts_pair)
    terms = np.concatenate([codes[single], codes[pair] << 16 | codes[pair + 1]]).astype(np.uint64)
    weights = np.repeat(np.array([SINGLE_CHARACTER_WEIGHT**2, 1], np.float32), [len(single), len(pair)])
    return _matrix(weights, np.concatenate([rows[single], rows[pair]]), _hashed(terms), len(texts))


def _hashed(terms: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return terms * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - BITS)


def _named(names: Sequence[Sequence[str]]) -> Vectors:
    rows = np.repeat(np.arange(len(names)), [len(row) for row in names])
    column = cache(_column)
    flat: Iterable[int] = (column(name) for row in giving_way(names) for name in row)
    return _matrix(np.ones(len(rows), np.float32), rows, np.fromiter(flat, np.int32, len(rows)), len(names))


def _column(name: str) -> int:
    return zlib.crc32((name if name[0] in "#@" else stem(name)).encode()) % WIDTH


def _matrix(data: Floats, rows: NDArray[np.integer], columns: NDArray[np.integer], height: int) -> Vectors:
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=(height, WIDTH))
