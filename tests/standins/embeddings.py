"""A server of OpenAI's /embeddings that knows a few words in both languages, and can be told to go wrong."""

import hashlib
import json
from collections import deque
from functools import lru_cache

import numpy as np
import trio

from tests.standins.network import body_of

# The topics and Chinese words are those of tests/samples.py.
CONCEPTS = {
    "美食=cooking": "红烧肉=pork 饺子=dumpling 火锅=hotpot 面条=noodle 炒饭=pilaf 炖汤=soup 烤鱼=fish 包子=bao "
    "豆腐=tofu 凉菜=salad 排骨=ribs 蛋糕=cake",
    "天文=astronomy": "黑洞=singularity 土星=saturn 银河=galaxy 彗星=comet 月球=moon 火星=mars 星云=nebula "
    "望远镜=telescope 恒星=stellar 日食=eclipse 轨道=orbit 陨石=meteor",
    "篮球=basketball": "扣篮=dunk 三分球=triple 后卫=guard 中锋=pivot 绝杀=buzzer 季后赛=playoff 盖帽=swat "
    "运球=dribble 助攻=assist 篮板=rebound 罚球=foul 快攻=fastbreak",
    "园艺=gardening": "月季=rose 多肉=succulent 修剪=pruning 播种=sowing 阳台=balcony 堆肥=compost "
    "绣球=hydrangea 浇水=watering 扦插=cutting 盆栽=bonsai 菜苗=seedling 花苞=blossom",
}
TOPIC_WEIGHT = 1.6
NOISE_WEIGHT = 0.25


def english_words(topic):
    """The English for the words of a topic, such as "天文"."""
    words = next(words for name, words in CONCEPTS.items() if name.startswith(topic))
    return [pair.partition("=")[2] for pair in words.split()]


def vector_of(text, width, model=""):
    """Texts on one topic come out close, and those with the same words in either language nearly equal."""
    said = text.casefold()
    topics, words = np.zeros(width), np.zeros(width)
    for topic, concepts in CONCEPTS.items():
        for concept in (topic, *concepts.split()):
            if any(word in said for word in concept.split("=")):
                topics += _direction(model + topic, width)
                words += _direction(model + concept, width)
    return _unit(TOPIC_WEIGHT * _unit(topics) + _unit(words) + NOISE_WEIGHT * _direction(model + said, width))


@lru_cache(256)
def _direction(name, width):
    seed = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])
    return _unit(np.random.default_rng(seed).standard_normal(width))


def _unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


class StandInEmbeddings:
    """An ASGI app at /v1/embeddings. Any of its attributes may be changed while it runs."""

    def __init__(self, width=128, key=""):
        self.width = width
        self.key = key
        self.largest_batch = 2048
        self.refused_words = set()
        self.delay_s = 0
        # Like some real models, it may add this much of one direction to every vector.
        self.bias = 0
        # The inputs of every request, and every text that was given a vector.
        self.requests = []
        self.embedded = []
        self._faults = deque()

    def misbehave(self, fault, times=1):
        """Spoil the next requests with a status such as "503", "hang", "garbage", "short", "ragged" or "nan"."""
        self._faults.extend([fault] * times)

    def recover(self):
        self._faults.clear()

    async def __call__(self, scope, receive, send):
        body = await body_of(receive)
        status, answer = await self._answer(scope["path"], dict(scope["headers"]), json.loads(body))
        await send({"type": "http.response.start", "status": status, "headers": []})
        await send({"type": "http.response.body", "body": json.dumps(answer).encode()})

    async def _answer(self, path, headers, request):
        texts = request["input"]
        self.requests.append(texts)
        fault = self._faults.popleft() if self._faults else ""
        await trio.sleep(float("inf") if fault == "hang" else self.delay_s)
        if status := int(fault) if fault.isdigit() else self._refusal(path, headers, texts):
            return status, {"error": {"message": f"refused {headers.get(b'authorization')}"}}
        self.embedded += texts
        vectors = [self._vector(text, request["model"]) for text in texts]
        match fault:
            case "garbage":
                return 200, "Sign in to the hotel's network"
            case "short":
                vectors.pop()
            case "ragged":
                vectors[0].pop()
            case "nan":
                vectors[0][0] = float("nan")
        # The order of the list is not promised.
        return 200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]}

    def _refusal(self, path, headers, texts):
        if path != "/v1/embeddings":
            return 404
        if self.key and headers.get(b"authorization") != f"Bearer {self.key}".encode():
            return 401
        refused = any(word in text for word in self.refused_words for text in texts)
        return 400 if refused or len(texts) > self.largest_batch or not all(texts) else None

    def _vector(self, text, model):
        shared = self.bias * _direction("bias", self.width)
        return (vector_of(text, self.width, model) + shared).round(5).tolist()
