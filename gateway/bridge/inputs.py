"""The inputs of the skills."""

from dataclasses import replace

from gateway.bridge.declaring import Input
from storage.wording import Text


def limit(default: int, most: int, tolerated: int | None = None) -> Input:
    about = Text("最多返回多少条。", "How many at most.")
    return Input("limit", about, "integer", default=default, least=1, most=most, tolerated=tolerated)


def required(one: Input) -> Input:
    return replace(one, is_required=True)


def _response(*choices: str) -> Input:
    return Input("response", Text("用户的回答。", "The user's answer."), is_required=True, choices=choices)


PLATFORM = Input(
    "source_platform", Text("平台，如 bilibili 或 youtube。", "A platform, such as bilibili or youtube.")
)
EXCLUDED = Input(
    "excluded_item_ids",
    Text(
        "不要这些内容：item_key、content_id 或 bvid。", "Items to leave out, by item_key, content_id or bvid."
    ),
    "array",
    spelled="--exclude-item-id",
)
REFRESH = Input(
    "refresh_if_needed",
    Text("不够时先去找，最多 45 秒。", "If too few are ready, look for more first, for up to 45 s."),
    "boolean",
)
SKIP_REFRESH = Input(
    "skip_refresh",
    Text("不去找新内容（默认）。", "Do not look for more (the default)."),
    "boolean",
    is_flag_only=True,
)
REALTIME = Input(
    "realtime",
    Text("先等模型写好推荐理由，较慢。", "Wait for the model to write the reasons first. Slow."),
    "boolean",
    is_flag_only=True,
)
REQUEST_ID = Input(
    "request_id",
    Text(
        "这次操作的编号，由你来定，重试时保持不变。",
        "Your own id for this action. Send the same one on a retry.",
    ),
    longest=400,
)
FEEDBACK = (
    Input(
        "recommendation_id",
        Text("一条推荐的 recommendation_id。", "From a recommendation."),
        "integer",
        is_required=True,
        least=1,
    ),
    Input(
        "feedback_type",
        Text("用户的评价。", "What the user made of it."),
        is_required=True,
        choices=("like", "dislike", "comment", "dismiss"),
    ),
    Input("note", Text("用户的原话，comment 时必填。", "The user's words. A comment needs them.")),
    required(REQUEST_ID),
)

_TITLE = Input("title", Text("内容的标题。", "The item's title."))
_MESSAGE = Input("message", Text("聊天时用户说的话。", "What the user says, for a chat."))
DELIGHT_ANSWER = (
    _response("view", "like", "dislike", "chat", "dismiss"),
    Input(
        "bvid",
        Text("惊喜推荐的 bvid，与 content_id 二选一。", "The delight's bvid. Give this or content_id."),
    ),
    Input("content_id", Text("惊喜推荐的 content_id。", "The delight's content_id.")),
    PLATFORM,
    _TITLE,
    _MESSAGE,
    REQUEST_ID,
)
BEFORE = Input("before", Text("上一页的 next_cursor。", "The next_cursor of the page before."))

SESSION = Input(
    "session", Text("对话来自哪里。", "The name of the surface that is talking."), default="openclaw"
)
CHAT = (
    required(_MESSAGE),
    SESSION,
    Input("scope", Text("话题的类别。", "The kind of thing that it is about."), default="chat"),
    Input(
        "turn_id",
        Text("这轮对话的编号，重试时保持不变。", "Your own id for this turn. Send the same one on a retry."),
        longest=400,
    ),
    Input("subject_id", Text("所谈内容的编号。", "The id of what it is about.")),
    Input("subject_title", Text("所谈内容的标题。", "The title of what it is about.")),
    Input("reply_to_turn_id", Text("要回复的卡片或提问。", "The card or question that it answers.")),
)
HISTORY_SCOPE = Input("scope", Text("只看这一类，留空则是全部。", "Only turns of this scope. Empty for all."))

PROBE_ANSWER = (
    Input("domain", Text("猜测里的 domain。", "The domain of the guess."), is_required=True),
    _response("confirm", "reject", "defer", "chat"),
    _MESSAGE,
)
_UNUSED = Text("可以填写，但不起作用。", "Accepted, and changes nothing.")
PROBE_ORIGIN = (Input("confirmation_source", _UNUSED), Input("surface", _UNUSED, default="agent"))

EDIT = (
    Input(
        "target",
        Text("fields 里的一个键，如 likes。", "A key of the edit state's fields, such as likes."),
        is_required=True,
    ),
    Input(
        "op",
        Text("怎么改。", "What to do to it."),
        is_required=True,
        choices=("set", "add", "remove", "reset"),
    ),
    Input("value", Text("文字，或 0 到 1 的数。", "Words, or a number from 0 to 1."), "string or number"),
    Input("parent", Text("value 所属的领域。", "The domain that the value comes under.")),
    Input("weight", Text("兴趣的权重。", "The weight of an interest."), "number", least=0, most=1),
)

LIST_KIND = Input(
    "list_kind", Text("哪个列表。", "Which list."), is_required=True, choices=("favorite", "watch_later")
)
SAVED_ITEM = (
    LIST_KIND,
    required(PLATFORM),
    Input(
        "content_id",
        Text("平台上的编号，与 content_url 二选一。", "The platform's id. Give this or content_url."),
    ),
    Input("content_url", Text("内容的网址。", "The item's address.")),
    Input("content_type", Text("内容的种类。", "The kind of item."), default="video"),
    _TITLE,
    Input("author_name", Text("作者。", "Who made it.")),
    Input("cover_url", Text("封面的网址。", "The address of its cover.")),
    Input("note", Text("用户的备注。", "The user's note.")),
)
ITEM_KEY = Input("item_key", Text("列表里的 item_key。", "From the list."), is_required=True)
ITEM_KEYS = Input(
    "item_keys",
    Text("只同步这些，留空则是全部。", "Only these entries. With none, all that can be synced."),
    "array",
    spelled="--item-key",
)
CONSENT = Input(
    "allow_state_changing",
    Text(
        "只有用户明确同意改动其账号时才能给出。", "Only if the user has said yes to changing their account."
    ),
    "boolean",
    is_required=True,
)
