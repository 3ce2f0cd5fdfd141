import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cued.notes.note import Cue, Note
from cued.notes.note_file import format_note, parse_note
from cued.notes.records import checked
from cued.notes.store import open_store
from tests.support.shop import BACKOFF, CLAIM, save

BY_HAND = '+++\nkind = "gotcha"\nanchors = ["src/retry.py::backoff"]\n+++\nWaits double each time.\n'
LINE = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=30)
TEXT = st.lists(LINE | st.sampled_from(["+++", '"""', "a = 1", "\t"]), max_size=4).map("\n".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXT.filter(str.strip), TEXT, TEXT)
def test_any_text_survives_the_file(text, verify, command):
    note = checked(Note(text, "abc123", verify=verify, cues=(Cue(command=command, event="pre-run"),)))
    assert parse_note(format_note(note)) == note


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + BY_HAND,
        BY_HAND.replace("\n", "\r\n"),
        f"\n\n{BY_HAND}\n\n",
        BY_HAND.replace("kind", "Kind").replace("gotcha", "Gotcha"),
        BY_HAND.replace("+++\n", "+++  \n"),
        BY_HAND.replace('["src/retry.py::backoff"]', '"./src/retry.py::backoff"'),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(shop, content):
    shop.write(".cued/notes/Waits.MD", content)
    assert open_store(shop.workspace).get("waits").note == parse_note(BY_HAND, "waits")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"+++\nkind = \n+++\nText", "not valid TOML"),
        (b"---\nkind: gotcha\n---\nText", "between two +++"),
        (b"+++\nformat = 2\n+++\nText", "upgrade cued"),
        (b'+++\nkind = "hunch"\n+++\nText', "not a valid kind"),
        (b'+++\n[[cues]]\npth = "x"\n+++\nText', "no condition `pth`"),
        (b"+++\n+++\n", "no text"),
        (b"+++\n+++\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n", "merge conflict"),
        (BY_HAND.encode("utf-16"), "not UTF-8"),
        (b"+++\n+++\n" + b"x" * 300_000, "larger than the limit"),
        (b"+++\nx = " + b"[" * 5000 + b"\n+++\nText", "not valid TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_skipped_untouched_and_named(shop, content, cause):
    good = save(shop, CLAIM, anchors=[BACKOFF])
    broken = shop.write(".cued/notes/broken.md", "")
    broken.write_bytes(content)
    assert good in shop.read("src/retry.py")
    [(path, problem)] = open_store(shop.workspace).index.problems()
    assert (path, cause in problem) == (str(broken), True)
    assert broken.read_bytes() == content


def test_doctor_names_a_broken_file(shop):
    shop.write(".cued/notes/broken.md", "+++\nkind = \n+++\nText")
    assert ".cued/notes/broken.md is skipped" in shop.cued("doctor", status=1).stdout


def test_a_change_keeps_comments_and_foreign_keys(shop):
    file = shop.write(".cued/notes/waits.md", BY_HAND.replace("kind", '# Ask billing first.\nticket = "B-7"\nkind'))
    assert shop.json("show", "waits")["state"] == "unchecked"
    assert shop.json("confirm", "waits")["state"] == "fresh"
    assert file.read_text().startswith('+++\n# Ask billing first.\nticket = "B-7"\n')
    assert file.read_text().count("+++") == 2


def test_a_file_edited_pulled_or_removed_is_noticed(shop):
    file = shop.write(".cued/notes/waits.md", BY_HAND)
    assert "Waits double" in shop.read("src/retry.py", session="a")
    file.write_text(BY_HAND.replace("double", "treble"))
    assert "Waits treble" in shop.read("src/retry.py", session="b")
    file.unlink()
    assert shop.read("src/retry.py", session="c") == ""
