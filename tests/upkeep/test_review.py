from cued.cli.diff_view import wrapped
from cued.code.anchors import Anchor
from cued.features.conclusions.record import AnswerPassage, with_passages
from cued.notes.note import CONCLUSION, Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from tests.support.shop import BACKOFF, CLAIM, save

JITTER = "src/retry.py::jitter"


def conclusion(shop, second="Jitter adds a tenth."):
    passages = [AnswerPassage(CLAIM, (Anchor(BACKOFF),)), AnswerPassage(second, (Anchor(JITTER),))]
    note = with_passages(Note("", kind=CONCLUSION, question="How do retries work?"), passages)
    return remember(open_store(shop.workspace), note, Author()).note.id


def test_a_long_diff_keeps_its_indentation_and_has_a_key_for_the_rest(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.replace("src/retry.py", "        return None\n", "".join(f"        log(attempt, {n})\n" for n in range(60)))
    first = shop.cued("review", stdin="q").stdout
    assert "     if attempt >= LIMIT:\n    -        return None\n    +        log(attempt, 0)\n" in first
    assert ("[d] whole diff" in first, "log(attempt, 59)" in first) == (True, False)
    assert "log(attempt, 59)" in shop.cued("review", stdin="dq").stdout


def test_a_line_too_long_for_the_terminal_is_broken_between_words_and_stays_indented():
    assert wrapped("+    total = first_long-name + second_long_name", 32) == [
        "+    total = first_long-name +",
        "         second_long_name",
    ]


def test_conclusions_do_not_wait_for_review(shop):
    conclusion(shop)
    shop.replace("src/retry.py", "2**", "3**")
    assert shop.json("review") == []
    assert "--conclusions` shows 1 conclusion" in shop.cued("review").stdout


def test_a_conclusion_becomes_a_note_that_keeps_its_stamps_and_can_be_shared(shop):
    note = conclusion(shop)
    assert f"cued review {note}" in shop.cued("share", note, status=2).stderr
    shop.replace("src/retry.py", "2**", "3**")
    shop.cued("review", "--conclusions", stdin="n")
    shown = shop.json("show", note)
    assert (shown["kind"], shown["state"], shown["evidence"]) == ("finding", "changed", "agent-claimed")
    assert shop.json("review", "--conclusions") == []
    shop.cued("share", note)


def test_one_passage_of_a_long_conclusion_becomes_a_note(shop):
    note = conclusion(shop, "Jitter adds a tenth. " * 100)
    assert "[n]" not in shop.cued("review", note, stdin="1").stdout
    (kept,) = open_store(shop.workspace).all()
    assert (kept.note.text, [anchor.ref for anchor in kept.note.anchors]) == (CLAIM, [BACKOFF])


def test_two_instruction_files_that_repeat_each_other_do_not_wait_for_review(shop):
    rule = "Always run the whole linter over the source tree before you commit anything to the main branch"
    shop.write("CLAUDE.md", f"- {rule}.\n")
    shop.write("GEMINI.md", f"- {rule} here.\n")
    shop.cued("import", "CLAUDE.md", "GEMINI.md")
    assert (len(shop.json("list")), shop.json("review")) == (2, [])
    save(shop, f"{rule} now.")
    assert {item["why"] for item in shop.json("review")} == {"conflict"}
