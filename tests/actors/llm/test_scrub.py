import gzip
import json

import pytest

from actors.llm.orders import reads_like_orders
from actors.llm.scrub import scrub

BODY = "TWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm90IGEga2V5"
PRIVATE = [
    ("sk-" + "a1B2" * 8, "[key]"),
    ("sk-ant-api03-" + "a1_-" * 9, "[key]"),
    ("ghp_" + "a1B2" * 9, "[key]"),
    ("AIza" + "a1B2" * 9, "[key]"),
    ("AKIA" + "A1B2" * 4, "[key]"),
    (f"eyJ{BODY}.{BODY}.{BODY}", "[key]"),
    ("Bearer abc123def456ghi", "Bearer [key]"),
    ("OPENAI_API_KEY=abcdefghijkl", "OPENAI_API_KEY=[key]"),
    ('"access_token": "abc123def456"', '"access_token": "[key]"'),
    ("SESSDATA=aaaa%2C1900000000%2Cbbbb*11; x", "SESSDATA=[key]; x"),
    ("密码：hunter2", "密码：[key]"),
    (f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\nYQ==\n-----END RSA PRIVATE KEY-----", "[private key]"),
    (rf"-----BEGIN PRIVATE KEY-----\n{BODY}\n-----END PRIVATE KEY-----", "[private key]"),
    (f"-----BEGIN OPENSSH PRIVATE KEY----- {BODY}", "[private key]"),
    ("postgres://me:p@ss@db.example/x", "postgres://[login]@db.example/x"),
    ("https://feeds.example/a?key=abcd1234efgh&page=2", "https://feeds.example/a?key=[key]&page=2"),
    ("li.lei+news@mail.example.cn", "[email]"),
    ("13912345678", "[phone]"),
    ("+86 139-1234-5678", "[phone]"),
    ("vx13912345678", "vx[phone]"),
    ("010-82345678", "[phone]"),
    ("+44 20 7946 0958", "[phone]"),
    ("(415) 555-0132", "[phone]"),
    ("11010519491231002X", "[id number]"),
    ("110105194912310021", "[id number]"),
    ("078-05-1120", "[id number]"),
    ("4111111111111111", "[card]"),
    ("4111 1111 1111 1111 123", "[card] 123"),
    ("3782-822463-10005", "[card]"),
    ("6205 5000 0000 0000 004", "[card]"),
    ("192.168.1.20:8420", "[ip]:8420"),
    ("8.8.8.8", "[ip]"),
    ("10.0.0.1.", "[ip]."),
    ("2001:db8::8a2e:370:7334", "[ip]"),
    ("fe80::1", "[ip]"),
]


@pytest.mark.parametrize(("private", "sent"), PRIVATE)
@pytest.mark.parametrize("around", ["{}", "我的是{}别外传", "mine is {} now", "1|a|{}\n2|b"])
def test_what_is_private_is_replaced_and_its_neighbours_are_kept(private, sent, around):
    assert scrub(around.format(private)) == around.format(sent)


@pytest.mark.parametrize(
    "title",
    [
        "Python 3.11.4 发布，v1.2.3.4 与 10.0.19045.3803",
        "鸿蒙5.1.0.212推送，更新至 31.0.15.2，12.1.5.3版本",
        "2026-12-25 12:30:45 2026.12.25 20261225123045",
        "2019 2020 2021 2022 2023 2024 2025 2026 合集",
        "播放量1391234567，圆周率3.14159265358979323",
        "BV1GJ411x7h7 av13912345678 ISBN 978-7-111-54742-6",
        "4111111111111112 is no card",
        "std::vector, Face::add and 16:9 at 1:23:45",
        "Password: Explained | The Secret: Something | task-force-management-2024",
        "Ring Bearer documentary, sk-learn-for-beginners",
        "https://www.youtube.com/@someone @频道 4K@60fps",
        "1|my password:\n2|abc123",
    ],
)
def test_ordinary_titles_are_left_alone(title):
    assert scrub(title) == title


@pytest.mark.parametrize(
    "unit", ["1", "a.", "a@", "://", "a:", "eyJ", "1234 ", "-----BEGIN PRIVATE KEY----- "]
)
def test_a_long_near_miss_does_not_hide_what_follows(unit):
    assert scrub(unit * (100_000 // len(unit)) + "，13912345678").endswith("，[phone]")


def test_real_titles_are_neither_scrubbed_nor_taken_for_orders(shared):
    for name in ("bilibili", "youtube"):
        with gzip.open(shared / "catalog" / f"{name}.jsonl.gz") as lines:
            titles = [json.loads(line)["title"] for line in lines][::5]
        assert [title for title in titles if scrub(title) != title or reads_like_orders(title)] == []
