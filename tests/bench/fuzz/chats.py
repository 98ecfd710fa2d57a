"""What someone types in a chat, and the messages in which WeChat and OneBot bring it."""

import json
from types import SimpleNamespace

from actors.channels.qq.arrivals import arrival_of
from actors.channels.wechat.messages import arrivals_in
from actors.contracts.source import Changed
from actors.dialogue.pasted import pasted_in, to_archive
from actors.dialogue.requests import stance_of, understand
from actors.sources.json_fields import Fields, parsed
from gateway.chat import merging
from gateway.chat.answerer import Answerer
from gateway.chat.commands import commands_in
from storage.inbox import Message
from tests.actors.sources.importers.exports import PLATFORMS
from tests.bench.fuzz.links import SHARE_TEXTS, VIDEO, filling_a_message, on_text

LONGEST_FRAME = 64_000
# These look for a message's links up to four times.
SEVERAL_PASSES_S = 1.0

_REQUESTS = (
    "please could you recommend 3 more videos",
    "帮我在B站搜一下10分钟以内的天文视频",
    "search youtube for owls under 20 minutes",
    "请记住：我不吃辣",
    "remember that I like tea",
    "write file notes.md :: soft moss",
    "创建 笔记.md :: 苔藓",
    'read "my notes.md"',
    "读取文件 笔记.md",
    "/context verbose: owls",
    "我不喜欢篮球，多来点园艺",
    "I love astronomy, no more basketball",
    "well, yes please",
    "undo that",
)
_COMMANDS = (
    "like 1, dislike 3 and 4",
    "收藏第2个",
    "/weekly 2024-w10",
    "补正文 #12 :: 苔藓",
    "today's picks",
)
_PASTED = (
    *SHARE_TEXTS,
    f"please save this for later {VIDEO} and less like this youtu.be/owl00000001",
    f"{VIDEO} 这个帮我存档一下，谢谢",
    f'"Owls" {VIDEO} is it worth watching? send it to Ann',
)
_ITEMS = [
    {
        "type": 1,
        "text_item": {"text": "你好"},
        "ref_msg": {"title": "茶", "svr_id": "7", "message_item": {"type": 2}},
    },
    {"type": 3, "voice_item": {"text": "推荐"}},
    {"image_item": {"media": {}}},
]
_WECHAT = [
    {
        "msgs": [
            {
                "from_user_id": "a@im.wechat",
                "message_type": 1,
                "context_token": "t",
                "item_list": _ITEMS,
                **mark,
            }
        ]
    }
    for mark in ({"message_id": 12}, {"seq": 3})
]
_CARD = json.dumps({"app": "a", "prompt": "茶", "meta": {"detail_1": {"qqdocurl": VIDEO}}})
_NODE = {"sender": {"nickname": "Ann"}, "message": [{"type": "text", "data": {"text": "苔藓"}}]}
_SEGMENTS = [
    {"type": "text", "data": {"text": "你好"}},
    {"type": "at", "data": {"qq": "5", "name": "Ann"}},
    {"type": "face", "data": {"id": "14", "raw": {"faceText": "/微笑"}}},
    {"type": "image", "data": {"file": "a.png", "file_size": "100"}},
    {"type": "json", "data": {"data": _CARD}},
    {"type": "forward", "data": {"id": "9", "content": [_NODE, {"type": "node", "data": _NODE}]}},
]
_EVENT = {
    "post_type": "message",
    "message_type": "private",
    "self_id": 1,
    "user_id": 2,
    "message_id": 3,
    "time": 4,
}
_ONEBOT = [
    _EVENT | {"sender": {"nickname": "Me"}, "message": message}
    for message in (_SEGMENTS, f"[CQ:reply,id=7][CQ:at,qq=1] a&#91;1&#93; [CQ:share,url={VIDEO},title=茶]")
]
# All that an answerer uses of the tree to sort messages.
_TREE = SimpleNamespace(around=SimpleNamespace(platforms=PLATFORMS), dialogue=SimpleNamespace(has_model=True))


def _sort(text):
    """Two messages, as a chat app's answerer reads them before it answers."""
    waiting = [Message(0, one) for one in (text, "好!!")]
    return merging.words_of(merging.due(waiting, 0, Answerer(_TREE, None)._kind_of).messages)


def _on_frame(read, samples):
    texts = tuple(json.dumps(sample, ensure_ascii=False) for sample in samples)
    return on_text(lambda text: read(Fields(parsed(text))), texts, LONGEST_FRAME, expected=(Changed,))


TARGETS = {
    "chat.request": on_text(
        lambda text: stance_of(text) or understand(text), _REQUESTS, known=(f"write file{' ' * 19_000}x",)
    ),
    "chat.command": on_text(commands_in, _COMMANDS),
    "chat.pasted": on_text(
        lambda text: [*pasted_in(text), *to_archive(text)],
        _PASTED,
        cap_s=SEVERAL_PASSES_S,
        known=filling_a_message(f"{'吧' * 400} http://a.cn "),
    ),
    "chat.answerer": on_text(
        _sort, (*_PASTED, *_REQUESTS[:6], *_COMMANDS[:2], "还有.."), cap_s=SEVERAL_PASSES_S
    ),
    "chat.wechat": _on_frame(arrivals_in, _WECHAT),
    "chat.onebot": _on_frame(lambda event: arrival_of(event, "zh"), _ONEBOT),
}
