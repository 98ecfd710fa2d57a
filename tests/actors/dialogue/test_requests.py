"""Messages as people type them, and what the rules may and may not make of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.contracts.platforms import Platforms
from actors.dialogue.request_words import plain, topic_named, without_afterwords
from actors.dialogue.requests import Command, Find, Show, Wishes, stance_of, understand
from actors.sources.platforms import built_in_sources
from actors.taste.fields import field_called, field_named, fields
from storage.turns import Action, Wish

WISHES = """
less food = less Food
Less food, please! = less Food
ＬＥＳＳ　ＦＯＯＤ！ = less Food
/less Taylor Swift = less Taylor Swift
I'm tired of food videos = less Food
I’m so sick of Minecraft. = less Minecraft
im tired of unboxing videos = less unboxing
I'm not interested in sports anymore = less Sport
I don't like horror videos = less horror
stop showing me videos about crypto = less crypto
Could you show me fewer cat videos? = less cat
don't recommend League of Legends = less League of Legends
no more gaming = less Games
less food and more astronomy = less Food; more astronomy
more astronomy, less food, thanks = more astronomy; less Food
less food, games and anime = less Food; less Games; less Animation and comics
less animals and nature = less Animals and nature
less Tom and Jerry = less Tom and Jerry
more rock and roll = more rock and roll
I'd like to see more woodturning = more woodturning
I want more astronomy = more astronomy
more C++ = more C++
more "This Is Us" = more This Is Us
少推美食 = less 美食
少推 美食、游戏 = less 美食; less 游戏
少推美食 游戏 = less 美食; less 游戏
请少给我推荐一些美食类的视频吧～ = less 美食
少推美食和游戏 = less 美食; less 游戏
少推和平精英 = less 和平精英
少推猫和老鼠 = less 猫和老鼠
少推我的世界 = less 我的世界
少推短视频 = less 短视频
能不能少推点原神？ = less 原神
别再给我推鬼畜了，谢谢 = less 鬼畜
我最近对美食不太感兴趣了 = less 美食
不想看开箱了 = less 开箱
美食视频我看腻了 = less 美食
游戏少推点 = less 游戏
少推薦遊戲類內容 = less 游戏
我對美食沒興趣了 = less 美食
多来点天文 = more 天文
多來點手沖咖啡啦 = more 手沖咖啡
我想多看点关于人类的视频 = more 人类
我想让你多推点天文 = more 天文
再多来点天文 = more 天文
少推美食多来点天文 = less 美食; more 天文
少推美食，多推点吉他😊 = less 美食; more 吉他
block spoilers = block_word spoilers
block the word "you won't believe" = block_word you won't believe
屏蔽 剧透、带货 = block_word 剧透; block_word 带货
屏蔽关键词：震惊 = block_word 震惊
把剧透屏蔽掉 = block_word 剧透
block creator MrBeast = block_creator MrBeast
屏蔽UP主 老师好我叫何同学 = block_creator 老师好我叫何同学
unblock spoilers = unblock spoilers
取消屏蔽UP主 某某 = unblock 某某
取消屏蔽美食 = unblock 美食
nothing longer than 20 minutes = max_minutes 20
no videos over half an hour = max_minutes 30
nothing over 1.5 hours = max_minutes 90
不要超过２０分钟的视频 = max_minutes 20
只看十五分钟以内的 = max_minutes 15
useful 3 = useful 3
有用 3 = useful 3
标记有用3 = useful 3
/forget 3 = forget 3
忘记 #3 = forget 3
屏蔽记忆 ３ = forget 3
save 2 = favorite 2
save the second one = favorite 2
save 1 and 3 = favorite 1; favorite 3
收藏第二个 = favorite 2
把第3个收藏一下 = favorite 3
稍后再看 1 = watch_later 1
save 2 for later = watch_later 2
Remember that I get up at 5, and hate Spoilers. = remember I get up at 5, and hate Spoilers.
please remember: less food = remember less food
記住：我對花生過敏！ = remember 我對花生過敏！
记住我不吃辣 = remember 我不吃辣
"""

NOT_REQUESTS = """
I'm not tired of food videos | I was tired of food videos | my wife is tired of food videos | I'm tired
are you tired of food videos? | less food? | why do you show me less food | I don't want less food
I don't like that | I don't like it when you do that | more please | more of that | more like this | more
tell me more about astronomy | more about astronomy | more or less | less is more | more importantly
more details | less formal please | more than ever | more videos | less long videos | more 3 | less other
I'm tired of work | I'm sick of waiting | I'm tired of my cat | I'm tired of running late | I hate Mondays
less food, just kidding | my friend said, less food | if I get bored, less food | less food but keep baking
less food today | less food and more food | more people should learn astronomy | no more questions
less food would be a mistake | don't stop showing me food | don't block spoilers | block that | block this creator
block chain is interesting | how do I block spoilers | block creator | nothing longer than 0 minutes
remember when we talked about cats? | remember that video you showed me | remember me | remember that
do you remember my name | forget it | forget about food | save me | save 20% on shoes | useful
context matters here | read a book | read example.com | read https://example.com/a.md | help me choose
write a function using std::vector | write std::vector | find out why | find it boring | show me the settings
find something like this | undo is a nice feature | my wife wants less food and more games
I need more sleep | I want less stress | my son likes less food, more games | 为什么少推美食多推游戏
多少钱 | 少年 | 少年派好看吗 | 多谢 | 多推理 | 少推荐
少推一点 | 多来点 | 多来点这种 | 少来 | 少来这套 | 少点废话
别推了 | 不要少推美食 | 别少推美食
为什么少推美食 | 少推美食吗 | 少推美食是什么意思 | 我没有对美食不感兴趣
我妈对美食不感兴趣 | 我妈不想看美食了 | 我朋友觉得美食视频太多了
他说，少推美食 | 少推美食，开玩笑的 | 我不是不想看美食
我妈美食视频看腻了 | 不想看了 | 不想看书了 | 不想看到他
我不喜欢这个 | 我讨厌上班 | 我不喜欢学习 | 今天不想看美食 | 不要紧
屏蔽了 | 屏蔽这个UP主 | 屏蔽功能怎么用 | 不要屏蔽美食 | 记住了
记住了吗 | 记住我的名字了吗 | 忘记了 | 有用 | 收藏夹在哪
上下文是什么意思 | 找工作好难 | 找个时间聊聊 | 找不到
搜索引擎的原理 | 推荐算法是怎么工作的 | 读文件是什么意思 | 来了
"""


@pytest.mark.parametrize("line", WISHES.strip().splitlines())
def test_a_wish_is_understood(line):
    message, meant = line.split(" = ")
    pairs = (wish.split(" ", 1) for wish in meant.split("; "))
    assert understand(message) == Wishes(tuple(Wish(Action(way), subject) for way, subject in pairs), True)


@pytest.mark.parametrize("message", [one for line in NOT_REQUESTS.split("\n") for one in line.split(" | ")])
def test_what_only_looks_like_a_request_is_left_alone(message):
    assert understand(message) is None


@pytest.mark.parametrize(
    "message", ["Less food. What else is new?", "I had a long day, less food", "less food, I'm on a diet"]
)
def test_a_wish_among_other_clauses_is_not_the_whole_message(message):
    assert understand(message) == Wishes((Wish(Action.LESS, "Food"),), False)


@pytest.mark.parametrize(
    ("message", "action", "path", "content"),
    [
        ("create Notes/a.md :: # Hi\n\n  a :: b？", Action.CREATE_FILE, "Notes/a.md", "# Hi\n\n  a :: b？"),
        ("写文件 我的 清单.txt ：： 第一行", Action.WRITE_FILE, "我的 清单.txt", "第一行"),
        ("请帮我运行: 创建文件 demo/a.txt :: hello", Action.CREATE_FILE, "demo/a.txt", "hello"),
        ("/write ../a.sh::", Action.WRITE_FILE, "../a.sh", ""),
    ],
)
def test_a_file_keeps_its_path_and_content_as_typed(message, action, path, content):
    assert understand(message) == Wishes((Wish(action, path, content=content),), True)


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("recommend something", Show(3)),
        ("Can you recommend me 5 videos?", Show(5)),
        ("推荐几个", Show(3)),
        ("给我推荐两个视频吧", Show(2)),
        ("推荐 99 个", Show(10)),
        ("有什么推荐的吗？", Show(3)),
        ("find me something short on black holes", Find("black holes", "", 10)),
        ("find short videos about black holes on YouTube", Find("black holes", "YouTube", 10)),
        ("search bilibili for pour-over coffee", Find("pour-over coffee", "bilibili", 0)),
        ("find videos about life on Mars under 15 minutes", Find("life on Mars", "", 15)),
        ("search for short stories", Find("short stories", "", 0)),
        ("recommend something about jazz", Find("jazz", "", 0)),
        ("在B站搜一下手冲咖啡", Find("手冲咖啡", "B站", 0)),
        ("帮我找几个关于黑洞的短视频", Find("黑洞", "", 10)),
        ("找点20分钟以内的天文视频", Find("天文", "", 20)),
        ("来点天文", Find("天文", "", 0)),
        ("my memories", Command("memories")),
        ("我的記憶", Command("memories")),
        ("/context", Command("context")),
        ("/Context Less food?", Command("context", "Less food?")),
        ("/context verbose", Command("context_verbose")),
        ("上下文 详细 少推美食", Command("context_verbose", "少推美食")),
        ("Undo!", Command("undo")),
        ("撤销吧", Command("undo")),
        ("/help", Command("help")),
        ("read Notes/A.md", Command("read_file", "Notes/A.md")),
        ("读文件 我的 清单.txt", Command("read_file", "我的 清单.txt")),
    ],
)
def test_other_requests(message, meant):
    assert understand(message) == meant


@pytest.mark.parametrize("opening", ["write file", "read file"])
def test_endless_spaces_name_no_file(opening):
    assert understand(f"{opening}{' ' * 200_000}{'.' * 200_000}\nx") is None


def test_any_number_of_afterwords_is_dropped():
    assert without_afterwords(f"Owls from now on{' thank you吧' * 20_000}") == "Owls"


def test_a_platform_as_typed_is_one_that_can_be_looked_up():
    named = [understand(f"在{name}搜一下猫").platform for name in ("B站", "小红书", "油管")]
    assert list(map(Platforms(built_in_sources()).canonical_name, named)) == [
        "bilibili",
        "xiaohongshu",
        "youtube",
    ]


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("videos about animals", "Animals and nature"),
        ("“gaming” content", "Games"),
        ("动画类内容", "动画与漫画"),
        ("美食类", "美食"),
        ("《三体》的视频", "三体"),
        ("Minecraft videos", "Minecraft"),
        ("video editing", "video editing"),
        ("鸟类", "鸟类"),
        ("baking", "baking"),
        ("", ""),
    ],
)
def test_a_topic_is_a_field_only_if_it_means_all_of_it(words, topic):
    assert topic_named(words) == topic


def test_every_name_of_a_field_leads_to_that_field():
    for field in fields().values():
        for name in (*field.names, field.label.zh, field.label.en):
            assert field_named(topic_named(name)) == field.key
    assert field_called("other") is None


@pytest.mark.parametrize(
    ("stance", "messages"),
    [
        ("yes", "yes|Yes, please!|yeah that's right|对|对对对|嗯你说得对|是的。|沒錯|好啊|ＯＫ"),
        ("no", "no|No thanks|not really|不是|嗯，不是的|不對|不了|你猜错了"),
        ("later", "later|not now|maybe later|以后再说|下次再聊吧"),
        (
            None,
            "yes, but only on weekends|yes?|yes and no|yeah right|对不对|是不是|对吗|对了|不错|不知道|nobody|",
        ),
    ],
)
def test_only_a_plain_answer_is_a_stance(stance, messages):
    assert {message: stance_of(message) for message in messages.split("|")} == dict.fromkeys(
        messages.split("|"), stance
    )


PIECES = [*WISHES.split(), " ", "\n", '"', "、", "::", "²", "٣", "İ", "find ", "less ", "少推", "屏蔽"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
def test_no_message_breaks_the_rules_or_makes_a_wish_about_nothing(message):
    assert len(plain(message)) == len(message)
    stance_of(message)
    topic_named(message)
    if isinstance(request := understand(message), Wishes):
        assert request.wishes
        assert all(wish.subject for wish in request.wishes)
