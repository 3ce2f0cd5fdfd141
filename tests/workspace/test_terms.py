import re

from hypothesis import example, given
from hypothesis import strategies as st

from cued.workspace.terms import plain_words, terms


@given(st.text("aAbB ,.!?'\n_1é:", max_size=8))
@example("Yes, let's go. OK?")
def test_plain_words_are_those_that_a_pattern_finds(text):
    assert plain_words(text) in (None, re.findall(r"\w+", text))


def test_a_word_is_split_only_at_its_humps():
    assert terms("Yes, OK: getURL HTTPServer") == ["yes", "ok", "get", "url", "geturl", "http", "server", "httpserver"]
