from hypothesis import example, given
from hypothesis import strategies as st

from storage.records import clean_text


@given(st.text() | st.text("a字 \t\u3000\u00a0"), st.integers(1, 12))
@example(" a b ", 5)
def test_text_that_looks_clean_is_treated_like_any_other(text, limit):
    # A trailing control character is dropped, and rules out the shortcut.
    assert clean_text(text, limit) == clean_text(f"{text}\x00", limit)
