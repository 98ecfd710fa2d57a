import gzip
import io
import json
import tarfile
import tracemalloc
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.sources.importers import archive, contents
from actors.sources.importers.files import read_file
from storage.wording import Cause, Refusal
from tests.actors.sources.importers.exports import (
    DOCUMENTS,
    HISTORY_HTML,
    HISTORY_JSON,
    LINKS,
    OWL_CHANNEL,
    PLATFORMS,
    SUBSCRIPTIONS,
    WATCH,
    html_history,
    json_record,
    read_path,
    refusal_of,
    zipped,
)

YOUTUBE = "Takeout/YouTube 和 YouTube Music"
TAKEOUT = {
    f"{YOUTUBE}/历史记录/观看记录.html": HISTORY_HTML,
    f"{YOUTUBE}/订阅内容/订阅内容.csv": SUBSCRIPTIONS,
}
SAVINGS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"export.htm": text}),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gb18030": lambda text: text.replace("\xa0", " ").encode("gb18030"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
}


def encrypted_zip():
    data = bytearray(zipped({"history.json": HISTORY_JSON}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def tgz():
    packed, member = io.BytesIO(), tarfile.TarInfo("history.html")
    member.size = len(HISTORY_HTML.encode())
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(HISTORY_HTML.encode()))
    return packed.getvalue()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", DOCUMENTS)
def test_how_a_file_was_saved_changes_nothing(read, form, saving):
    assert read(SAVINGS[saving](DOCUMENTS[form])).records == read(DOCUMENTS[form]).records


@pytest.mark.parametrize("form", DOCUMENTS)
def test_small_pieces_give_the_same_records_and_show_progress(read, monkeypatch, form):
    at_once = read(DOCUMENTS[form])
    monkeypatch.setattr(contents, "PIECE_BYTES", 7)
    in_pieces = read(DOCUMENTS[form])
    assert in_pieces.records == at_once.records
    assert len(set(in_pieces.fractions)) == len(in_pieces.fractions) > 1


@pytest.mark.parametrize("pack", [str.encode, SAVINGS["gzip"], SAVINGS["zip"]], ids=["plain", "gzip", "zip"])
@pytest.mark.parametrize("form", ["json", "html"])
def test_a_history_is_never_held_whole(tmp_path, form, pack):
    padded = DOCUMENTS[form].replace("Night Birds", "Night Birds" + " " * 20_000)
    head, tail = (
        (1, -1) if form == "json" else (padded.index('<div class="outer'), padded.index("</div></body>"))
    )
    text = padded[:head] + ("," if form == "json" else "").join([padded[head:tail]] * 150) + padded[tail:]
    (tmp_path / "long").write_bytes(pack(text))
    tracemalloc.start()
    try:
        count = sum(1 for _ in read_file(tmp_path / "long", "long", PLATFORMS))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 1500
    assert peak < len(text)


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("gbk", "手冲咖啡入门"),
        ("gbk", "高師傅教室滑蛋炒蝦仁"),
        ("big5", "高師傅教室滑蛋炒蝦仁"),
        ("cp1252", "¡Café crème!"),
    ],
)
def test_an_encoding_is_told_however_late_it_shows(read, encoding, title):
    record = json.dumps(json_record("Watched", title, f"{WATCH}owl00000001"), ensure_ascii=False)
    (event,) = read(f"[{' ' * 100_000}{record}]".encode(encoding)).events
    assert event.item.title == title


def test_accents_that_were_written_apart_are_joined(read):
    table = SUBSCRIPTIONS.replace("Owls", "Crème")
    assert read(unicodedata.normalize("NFD", table)).records == read(table).records


@pytest.mark.parametrize(
    "document",
    [
        "[ ]",
        html_history(),
        "频道 ID,频道网址,频道标题\n",
        "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL></DL>",
        "<opml><body/></opml>",
    ],
)
def test_an_export_with_no_records_yields_nothing(read, document):
    assert read(document).records == []


REFUSED = {
    "is empty": b"",
    "not recognised": b'[{"header": "Maps", "title": "Used Maps"}]',
    "cut short or damaged": zipped(TAKEOUT)[:-30],
    "nothing to import": zipped({"Takeout/archive_browser.html": "<html>YouTube</html>"}),
    "is encrypted": encrypted_zip(),
    "not supported": zipped(TAKEOUT, zipfile.ZIP_BZIP2),
    "tar archive": tgz(),
    "RAR or 7z": b"Rar!\x1a\x07\0\0\0" + LINKS.encode(),
    "save it as CSV": zipped({"[Content_Types].xml": "<Types/>", "xl/workbook.xml": "<workbook/>"}),
    "passwords": "name,url,username,password\nShop,https://shop.example/,me,hunter2\n",
    "private messages": "id,permalink,thread_id,subject,body\n1,https://www.reddit.com/message/messages/1,,Hi,Psst\n",
    "never imported": "window.YTD.direct_messages.part0 = []",
    "like.js": "window.YTD.following.part0 = []",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause_and_what_is_accepted(refusal, cause):
    said = refusal(REFUSED[cause]).text.en
    assert cause in said
    assert "export" in said
    assert "OPML" in said


def test_what_is_not_a_file_is_refused(tmp_path):
    assert "Cannot read export" in refusal_of(tmp_path / "missing").text.en
    assert "not a file" in refusal_of(tmp_path).text.en


@pytest.mark.parametrize("pack", [str.encode, SAVINGS["gzip"], SAVINGS["zip"]], ids=["plain", "gzip", "zip"])
def test_a_document_is_limited_by_its_unpacked_size(refusal, monkeypatch, pack):
    monkeypatch.setattr(contents, "MAX_BYTES", contents.MEGABYTE)
    assert refusal(pack(HISTORY_JSON + " " * contents.MEGABYTE)).cause is Cause.TOO_LARGE


@pytest.mark.parametrize("limit", ["MAX_TOTAL_BYTES", "MAX_EXAMINED"])
def test_an_archive_is_limited_as_a_whole(refusal, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 1)
    assert refusal(zipped(TAKEOUT)).cause is Cause.TOO_LARGE


def test_an_archive_gives_its_histories_and_opens_no_other_product(read, monkeypatch):
    packed = zipped(
        TAKEOUT
        | {
            f"{YOUTUBE}/channels/channel.csv": f"Channel ID,Channel Title\n{OWL_CHANNEL},Me\n",
            f"{YOUTUBE}/videos/holiday.mp4": HISTORY_JSON,
            f"__MACOSX/{YOUTUBE}/._history.json": HISTORY_JSON,
            "Takeout/Chat/messages.json": HISTORY_JSON,
        }
    )
    opened, really_open = set(), zipfile.ZipFile.open
    monkeypatch.setattr(
        zipfile.ZipFile, "open", lambda zip, member: opened.add(member.filename) or really_open(zip, member)
    )
    assert read(packed).records == read(HISTORY_HTML).records + read(SUBSCRIPTIONS).records
    assert opened == {*TAKEOUT, f"{YOUTUBE}/channels/channel.csv"}


def test_a_damaged_member_does_not_cost_the_others(read):
    imported = read(zipped(TAKEOUT, zipfile.ZIP_STORED).replace(b"Loud noises", b"Lout noises"))
    assert imported.events[-2:] == read(SUBSCRIPTIONS).events
    assert "观看记录.html" in imported.records[-1].reason.en


def test_a_gzip_that_is_cut_short_gives_what_it_can(read):
    imported, whole = read(gzip.compress(HISTORY_JSON.encode())[:-40]), read(HISTORY_JSON)
    assert 0 < len(imported.events) < len(whole.events)
    assert imported.events == whole.events[: len(imported.events)]
    assert imported.unfinished


PLAIN = [document.encode() for document in (*DOCUMENTS.values(), LINKS)]
INTACT = [*PLAIN, gzip.compress(PLAIN[0], mtime=0), zipped(TAKEOUT), zipped(TAKEOUT, zipfile.ZIP_STORED)]
SPLINTERS = st.binary(max_size=4) | st.sampled_from(
    [b'"', b"<", b">", b"[", b"]", b"{", b",", b"\n", b"\\ud800", b"&#55296;", b"9" * 30, b"\xff" * 4]
)


@st.composite
def damaged(draw):
    data = bytearray(INTACT[draw(st.integers(0, len(INTACT) - 1))])
    # Places come from a generator, as Hypothesis's own numbers crowd round the start.
    random = draw(st.randoms(use_true_random=True))
    for splinter in draw(st.lists(SPLINTERS, max_size=5)):
        at = random.randrange(len(data))
        data[at : at + random.choice([0, len(splinter), len(splinter), 20])] = splinter
    return bytes(data[: random.randrange(len(data))] if draw(st.booleans()) else data)


@settings(max_examples=600)
@given(damaged())
def test_damage_gives_only_records_or_a_refusal(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data)
    try:
        imported = read_path(path)
    except Refusal as refused:
        assert refusal_of(path).text == refused.text
        return
    for event in imported.events:
        # It has a subject, and nothing that SQLite could not encode.
        subject = event.item.identity.url + event.item.title if event.item else event.text
        assert subject.encode()
