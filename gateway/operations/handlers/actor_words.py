"""What each actor and each lane of the gate does, for someone who has never heard of either."""

from actors.llm.calls import Priority
from storage.wording import Text

ACTORS = {
    "settings": Text("保存设置", "Saves your settings"),
    "models": Text("照看模型和每日额度", "Watches the models and their budget"),
    "gate": Text("安排模型调用的先后", "Lets model calls take turns"),
    "doorkeeper": Text("看管密码和登录", "Looks after passwords and logins"),
    "hold": Text("设置读不了时暂停工作", "Holds work while settings are unreadable"),
    "journal": Text("记录你做过的事", "Records what you do"),
    "learner": Text("学习你的口味", "Learns your taste"),
    "profiler": Text("维护你的画像", "Keeps your profile"),
    "embedder": Text("比较内容的含义", "Compares things by meaning"),
    "rulebook": Text("执行屏蔽规则", "Applies your blocking rules"),
    "roster": Text("记住启用了哪些技能", "Keeps track of which skills are on"),
    "skills": Text("你添加的技能", "Skills that you added"),
    "keeper": Text("备好并送出推荐", "Stocks and serves your feed"),
    "forgetter": Text("删除你要求忘掉的内容", "Erases what you ask it to forget"),
    "maintainer": Text("清理过期的候选内容", "Clears out stale finds"),
    "evaluator": Text("请模型挑选内容", "Has a model judge finds"),
    "writer": Text("请模型写推荐语", "Has a model write reasons"),
    "tender": Text("留意兴趣的变化", "Notices changing interests"),
    "reflector": Text("请模型琢磨你的喜好", "Has a model think about you"),
    "indexer": Text("让历史可以搜索", "Keeps your history searchable"),
    "planner": Text("请模型构思搜索", "Has a model plan searches"),
    "courier": Text("送来每日精选和惊喜", "Brings daily picks and delights"),
    "set-up": Text("带你完成初始设置", "Guides the first set-up"),
    "importer": Text("导入历史文件", "Imports history files"),
    "browser": Text("给浏览器扩展派活", "Gives the extension its errands"),
    "sources": Text("内容来源", "Your sources"),
    "ledger": Text("以你的名义发送，并留下回执", "Sends in your name, and keeps receipts"),
    "syncer": Text("把收藏同步到平台", "Saves in your accounts"),
    "archivist": Text("存档链接", "Archives links"),
    "reporter": Text("写日报和周报", "Writes daily and weekly reports"),
    "vectors": Text("让记忆可以按含义搜索", "Makes memory searchable by meaning"),
    "lessons": Text("记下什么管用、什么不管用", "Notes what worked and what failed"),
    "sharing": Text("与 OpenViking 交换经验", "Trades lessons with OpenViking"),
    "settler": Text("落实聊天里的改动", "Applies changes made in chat"),
    "conversation": Text("回复聊天", "Answers in chat"),
    "host": Text("找话题和你聊", "Raises things to talk about"),
    "channels": Text("聊天软件", "Your chat apps"),
}
# By what follows the name of a source or a chat app.
PARTS = {
    "line": Text("保持连接，收下你的消息", "Stays connected, and takes your messages"),
    "postman": Text("发出回复和推送", "Sends replies and pushes"),
    "answerer": Text("回答你的消息", "Answers your messages"),
    "herald": Text("准备精选、惊喜和报告的推送", "Prepares pushes of picks, delights and reports"),
    "link": Text("控制访问节奏", "Paces its requests"),
    "account": Text("同步你的账号记录", "Reads your account"),
    "producer": Text("寻找新内容", "Looks for new things"),
}
LANES = {
    Priority.DIALOGUE: Text("对话和测试", "Chat and tests"),
    Priority.CORRECTION: Text("学习你的更正", "Learning from corrections"),
    Priority.SET_UP: Text("初次了解你", "Getting to know you"),
    Priority.EXPRESSION: Text("写推荐语", "Writing reasons"),
    Priority.EVALUATION: Text("挑选内容", "Judging finds"),
    Priority.SUPPLY: Text("构思搜索", "Planning searches"),
    Priority.MAINTENANCE: Text("回顾与整理", "Reflecting and tidying"),
}
