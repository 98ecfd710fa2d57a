"""Bad input made from good. A byte that is not UTF-8 is held as a surrogate, so files are texts too."""

import re

# One input in this many is as long as its parser allows.
LONG_EVERY = 4
MARKS = (
    *" \n\r\t\0.,;:!?'\"\\/|()[]{}<>&#%=@-_*+a0中，。！【】《》“”\u3000\u2028\ufeff\u0301İß²٣①ﷺ🦉\udcff",
    *("http://", "https://a.cn/", "a.cn ", "//", "://[", "%00", "%ff", "xn--", "..", "::", "```", "<think>"),
    *(
        "<a ",
        "<!--",
        "<![CDATA[",
        "<![",
        "<?",
        "</",
        "&#",
        "&#xd800;",
        "&#99999999999;",
        "&amp;",
        '="',
        '{"',
        "\\u",
    ),
)
NUMBERS = ("0", "-1", "00", "13", "61", "9999", "99999", str(2**63), "9" * 400, "9" * 5000, "1e999", "²", "٣")
VALUES = (
    *("null", "true", "-1", "1.5", "1e999", "NaN", str(2**64), "9" * 400, '""', '"\\ud800"', '"\\u0000"'),
    *("[]", "{}", "[null]", "[[]]", '[{"":1}]', '"http://["', "[" * 900 + "]" * 900),
)
NESTS = (
    ("[", "]"),
    ('{"a":', "}"),
    ("(", ")"),
    ("【", "】"),
    ("<div>", "</div>"),
    ("<DL><DT><H3>a</H3>", "</DL>"),
)
_WORD = re.compile(r"\w+|\W", re.ASCII)


def make(samples, longest, number, chance):
    text = chance.choice(samples)
    is_long = number % LONG_EVERY == 0
    for _ in range(chance.choice((0, 0, 1) if is_long else (1, 1, 2, 4, 8))):
        text = chance.choice(_EDITS)(text, samples, chance)
    if is_long and chance.random() < 0.2:
        # Work that is bounded for each link or record may still add up.
        text = _repeat(text, chance.choice((0, 50, 400)), chance) + chance.choice(" \n")
        text *= longest // len(text)
    elif is_long:
        runs = chance.choice((1, 1, 2))
        for run in range(runs):
            stretch = _nest if chance.random() < 0.15 else _repeat
            text = stretch(text, (longest - len(text)) // (runs - run), chance)
    return text[:longest]


def _span(text, chance):
    """A few whole words, or a few characters."""
    start = chance.randint(0, len(text))
    if chance.random() < 0.3:
        return start, start + chance.randint(1, 40)
    while start and text[start - 1].isascii() and text[start - 1].isalpha():
        start -= 1
    return start, start + len("".join(_WORD.findall(text[start : start + 60])[: chance.randint(1, 5)]))


def _repeat(text, room, chance):
    """A pattern usually blows up when it almost matches, so the end is often taken away."""
    start, end = _span(text, chance)
    mark, another = chance.choices(MARKS, k=2)
    unit = (
        chance.choice((text[start:end], text[start:end], text[start : start + 1], " ", mark, mark + another))
        or mark
    )
    return text[:start] + unit * (room // len(unit)) + chance.choice((text[start:], text[end:], "!", ""))


def _nest(text, room, chance):
    opening, closing = chance.choice(NESTS)
    depth = min(room // len(opening + closing), chance.choice((300, 900, room)))
    start, end = _one_of(r'(?<=":) ?(?:"[^"]*"|\d+)|(?<=>)', text, chance)
    return text[:start] + opening * depth + "0" + closing * chance.choice((0, depth, depth)) + text[end:]


def _one_of(pattern, text, chance):
    return chance.choice([found.span() for found in re.finditer(pattern, text)] or [_span(text, chance)])


def _insert(text, samples, chance):
    at = chance.randint(0, len(text))
    return text[:at] + chance.choice(MARKS) + text[at:]


def _overwrite(text, samples, chance):
    at = chance.randint(0, len(text))
    return text[:at] + chance.randbytes(1).decode(errors="surrogateescape") + text[at + 1 :]


def _delete(text, samples, chance):
    start, end = _span(text, chance)
    return text[:start] + (text[end:] if chance.random() < 0.8 else "")


def _splice(text, samples, chance):
    other, (start, end) = chance.choice(samples), _span(text, chance)
    return text[:start] + other[slice(*_span(other, chance))] + text[chance.choice((start, end)) :]


def _renumber(text, samples, chance):
    start, end = _one_of(r"\d+", text, chance)
    return text[:start] + chance.choice(NUMBERS) + text[end:]


def _retype(text, samples, chance):
    """Gives a JSON field another value. Its own moves to a new name, so the rest stays valid."""
    _, end = _one_of('":', text, chance)
    return f'{text[:end]}{chance.choice(VALUES)},"_":{text[end:]}'


_EDITS = (_insert, _insert, _overwrite, _delete, _splice, _renumber, _retype)
