"""Invented titles that show how a model treats any title of a script, and one that it cannot read."""

from actors.taste.meaning import Script

_PAIRS = (
    ("这也太离谱了吧!", "this is getting ridiculous!"),
    ("我终于做到了", "i finally did it"),
    ("没想到结局会是这样", "nobody expected it to end like this"),
    ("当你的朋友突然来找你", "when your friend shows up out of nowhere"),
    ("今年最值得一看的十个瞬间", "the ten best moments of the year"),
    ("他到底是谁?", "who is he, really?"),
    ("第一次尝试,结果翻车了", "my first try went badly wrong"),
    ("一口气看完 第三期", "the whole story, episode 3"),
    ("她的回答让所有人沉默", "her answer left everyone speechless"),
    ("花一百块能买到什么", "what can you get for 20 dollars"),
    ("普通人的一天", "a day in an ordinary life"),
    ("全网最全新手指南", "the complete guide for beginners"),
    ("为什么大家都在讨论这件事", "why everyone is talking about this"),
    ("小王和老李的终极对决", "jack vs harry: the final showdown"),
    ("官方正式发布,抢先体验", "official announcement and first look"),
    ("二十年前的秘密被揭开", "a secret from 20 years ago is revealed"),
    ("挑战二十四小时不说话", "24 hours without talking challenge"),
    ("三分钟讲清楚它的原理", "how it works, explained in three minutes"),
    ("回老家看望爸爸妈妈", "going home to see mom and dad"),
    ("夏天的风,晚上的星", "summer wind and evening stars"),
    ("独家专访:幕后的故事", "exclusive interview: behind the scenes"),
    ("千万别再犯这五个错误", "stop making these five mistakes"),
    ("世界上最大的到底有多大", "how big is the biggest in the world"),
    ("现场直击,完整回放", "live from the scene, full replay"),
)
ORDINARY = {Script.CJK: tuple(zh for zh, _ in _PAIRS), Script.OTHER: tuple(en for _, en in _PAIRS)}
NONSENSE = {
    Script.CJK: (
        "鄢霁珩评阚骁",
        "翊宸:菡萏峯旎",
        "汐玥传之璟曦篇 骅骝",
        "邝筱蔚 濮昶 缪岚",
        "咕叽噜啵 哔咔呱",
        "焱狩 魑辔 零式",
        "阿祺带琮琮去嵊浔",
        "瑭鲤酱的珞珈谣",
    ),
    Script.OTHER: (
        "vorlan teski ka brumo",
        "dajeel ki marwat hai - ronvik sadav",
        "zintu ft. molvek - karabo",
        "el trindo y su paleca morin",
        "kwesh obrani 4 ep 16",
        "hanjul mirako tevi",
        "brellik vs ostrava dunmar",
        "yomba lekki na suvo",
    ),
}
