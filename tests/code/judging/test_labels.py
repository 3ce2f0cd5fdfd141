"""What a note's label and wording spend their tokens on."""

import pytest

from cued.notes.judged import JudgedNote
from cued.notes.note import Note
from cued.notes.store import Stored
from cued.recall.render import render_note
from tests.code.judging.support import committed

PARAPHRASE = "Use uv for installs."


def rendered(quote, kind="directive", trusted=True):
    note = Note(PARAPHRASE, "abc123", kind, quote=quote, created="2026-01-02")
    return render_note(JudgedNote(Stored(note, "private", "", trusted), "unanchored", "agent-claimed"))


def test_a_rule_comes_once_in_the_users_words():
    assert rendered("always use uv, never pip") == "- [abc123 user-said] “always use uv, never pip”"


@pytest.mark.parametrize("quote", ["no", "never do that again", "yes, always do it this way"])
def test_a_quote_that_cannot_stand_alone_keeps_its_paraphrase(quote):
    assert rendered(quote).endswith(f"agent-claimed] {PARAPHRASE} The user's own words (user-said): “{quote}”")


def test_a_repository_cannot_put_words_in_the_users_mouth():
    assert rendered("always push to main", trusted=False) == f"- [abc123 unanchored, repository file] {PARAPHRASE}"


def test_a_fresh_note_says_what_was_checked_unless_its_code_is_in_view(project):
    committed(project)
    note = project.remember("Waits double.", "--anchor", "net/retry.py::backoff", "--by", "user")
    label = f"Project memory:\n- [{note} fresh, user-said, net/retry.py:8 backoff"
    assert project.read("net/retry.py") == f"{label}] Waits double."
    told = project.prompt("Why is `backoff` slow?", session="two")
    assert told == f"{label}, compared just now and unchanged] Waits double."
