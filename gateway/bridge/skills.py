"""The skills of agent-bridge/v2, in the protocol's order. Flags, schemas and SKILL.md are made from these."""

from gateway.bridge import inputs as i
from gateway.bridge.declaring import Skill
from storage.wording import Text

_STATUS = "status.runtime_status"

SKILLS = (
    Skill(
        "sync-account",
        "standing.sync_account",
        Text("读取已连接账号里的新记录。", "Read what is new in the user's connected accounts."),
        ("accounts.sync_all",),
        reaches_outside=True,
    ),
    Skill(
        "get-profile",
        "profile.get_profile",
        Text("用户的画像、特质、需求和主要兴趣。", "The user's portrait, traits, needs and top interests."),
        ("summary.summary", "profile.interests"),
    ),
    Skill(
        "capabilities",
        "standing.get_capabilities",
        Text("协议版本和全部技能的名字。", "The protocol's version, and the name of every skill."),
        (),
    ),
    Skill(
        "recommend",
        "cards.recommend",
        Text("给出新的推荐，每条都附理由。", "New recommendations for the user, each with its reason."),
        (_STATUS, "discovery.discover", "discovery.write_reasons", "feed.append"),
        (i.limit(5, 50), i.REFRESH, i.SKIP_REFRESH, i.REALTIME, i.PLATFORM, i.EXCLUDED),
        reaches_outside=True,
    ),
    Skill(
        "reshuffle",
        "cards.reshuffle",
        Text("换一批推荐。", "Replace the current recommendations with another batch."),
        (_STATUS, "feed.reshuffle"),
        (i.limit(5, 50), i.PLATFORM, i.EXCLUDED),
    ),
    Skill(
        "append",
        "cards.append_recommendations",
        Text("在现有推荐之后再加一批。", "Add a batch to the current recommendations."),
        (_STATUS, "feed.append"),
        (i.limit(10, 50), i.PLATFORM, i.EXCLUDED),
    ),
    Skill(
        "submit-feedback",
        "cards.submit_feedback",
        Text("记下用户对一条推荐的评价。", "Record what the user made of a recommendation."),
        ("feed.feedback",),
        i.FEEDBACK,
    ),
    Skill(
        "get-delight",
        "cards.get_delight",
        Text(
            "一条等待回应的惊喜推荐，可能没有。",
            "A stand-out find that awaits the user's answer, if there is one.",
        ),
        ("delights.pending",),
    ),
    Skill(
        "respond-delight",
        "cards.respond_delight",
        Text(
            "记下用户对惊喜推荐的回应。like、dislike 和 dismiss 需要 request_id。",
            "Record the user's answer to a stand-out find. A like, dislike or dismiss needs a request_id.",
        ),
        ("delights.respond",),
        i.DELIGHT_ANSWER,
        reaches_outside=True,
    ),
    Skill(
        "runtime-status",
        "standing.get_runtime_status",
        Text(
            "是否已设置好、有多少内容可推荐、正在做什么。",
            "Whether it is set up, how much is ready, and what is under way.",
        ),
        (_STATUS, "status.background"),
    ),
    Skill(
        "activity-feed",
        "standing.get_activity_feed",
        Text(
            "用户最近做了什么，以及从中学到了什么。",
            "What the user did lately, and what was learned from it.",
        ),
        ("activity.feed",),
        (i.limit(10, 50, tolerated=100), i.BEFORE),
    ),
    Skill(
        "platform-availability",
        "standing.get_platform_availability",
        Text("每个平台有多少内容可推荐。", "How many recommendations are ready on each platform."),
        ("feed.availability",),
    ),
    Skill(
        "chat",
        "talk.chat",
        Text("转达用户的一句话，并等待回复。", "Pass on a message from the user, and wait for the reply."),
        ("chat.send", "chat.one", "chat.retry", "chat.say"),
        i.CHAT,
        reaches_outside=True,
    ),
    Skill(
        "chat-history",
        "talk.get_chat_history",
        Text("最近的对话，从旧到新。", "The latest turns of the conversation, oldest first."),
        ("chat.history",),
        (i.SESSION, i.HISTORY_SCOPE, i.limit(50, 200)),
    ),
    Skill(
        "next-probe",
        "talk.next_probe",
        Text(
            "下一个要问用户的兴趣猜测，可能没有。",
            "The next guess at a new interest to ask the user about, if any.",
        ),
        ("probes.next_interest",),
    ),
    Skill(
        "respond-interest-probe",
        "talk.respond_interest_probe",
        Text("记下用户对兴趣猜测的回答。", "Record the user's answer to a guess at an interest."),
        ("probes.respond_to_interest",),
        (*i.PROBE_ANSWER, *i.PROBE_ORIGIN),
        reaches_outside=True,
    ),
    Skill(
        "next-avoidance-probe",
        "talk.next_avoidance_probe",
        Text(
            "下一个要问用户的避雷猜测，可能没有。",
            "The next guess at something to avoid to ask the user about, if any.",
        ),
        ("probes.next_avoidance",),
    ),
    Skill(
        "respond-avoidance-probe",
        "talk.respond_avoidance_probe",
        Text("记下用户对避雷猜测的回答。", "Record the user's answer to a guess at something to avoid."),
        ("probes.respond_to_avoidance",),
        i.PROBE_ANSWER,
        reaches_outside=True,
    ),
    Skill(
        "profile-edit-state",
        "profile.get_profile_edit_state",
        Text(
            "画像里可以修改的部分，以及用户改过什么。",
            "Each part of the profile that can be edited, with the user's edits.",
        ),
        ("corrections.edit_state",),
    ),
    Skill(
        "edit-profile",
        "profile.edit_profile",
        Text("按用户的意思修改画像。", "Correct the profile as the user asks."),
        ("corrections.edit",),
        i.EDIT,
    ),
    Skill(
        "save-local",
        "lists.save_local",
        Text(
            "加入收藏或稍后再看，只保存在本机。",
            "Add an item to favourites or watch-later, on this computer only.",
        ),
        ("saved.save",),
        i.SAVED_ITEM,
    ),
    Skill(
        "remove-saved",
        "lists.remove_saved",
        Text(
            "从本机的列表里移除，不影响平台。", "Take an item off a saved list. The platform is not touched."
        ),
        ("saved.remove",),
        (i.LIST_KIND, i.ITEM_KEY),
    ),
    Skill(
        "list-saved",
        "lists.list_saved",
        Text("收藏或稍后再看，从新到旧。", "The user's favourites or watch-later list, newest first."),
        ("saved.listing",),
        (i.LIST_KIND, i.limit(50, 200)),
    ),
    Skill(
        "sync-saved",
        "lists.sync_saved",
        Text(
            "把列表同步到用户的平台账号。会改动账号，需要用户明确同意。",
            "Copy saved items to the user's platform accounts. It changes them, so it needs the user's explicit yes.",
        ),
        ("syncs.start", "syncs.task"),
        (i.LIST_KIND, i.CONSENT, i.ITEM_KEYS),
        reaches_outside=True,
    ),
)
BY_NAME = {skill.name: skill for skill in SKILLS}
