import pytest

from cued.code.anchors import Anchor
from cued.features.capture import unreviewed
from cued.notes.note import Note
from tests.support.shop import AGENT_SHELL, BACKOFF, CLAIM, save, stored_bytes

JITTER = "src/retry.py::jitter"


def states(shop):
    return {note["id"]: note["state"] for note in shop.json("list")}


def test_prune_previews_then_archives_reversibly_and_spares_the_users_notes(shop):
    gone = save(shop, "Jitter adds a tenth", "agent", [JITTER])
    replaced = save(shop, "Waits treble", "agent", [BACKOFF])
    staying = [
        save(shop, "Waits double", "agent", [BACKOFF], supersedes=(replaced,)),
        save(shop, "Jitter must stay small", "user", [JITTER]),
        save(shop, "The user wants jitter", "agent", [JITTER], quote="keep jitter"),
        save(shop, "Old and still true", "agent", created="2001-01-01"),
    ]
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", "")
    assert {note["id"] for note in shop.json("prune")} == {gone, replaced}
    assert len(states(shop)) == 6
    shop.cued("prune", "--apply")
    assert states(shop).keys() == set(staying)
    assert {note["id"] for note in shop.json("prune", "--archived")} == {gone, replaced}
    shop.cued("prune", "--restore", gone)
    assert states(shop)[gone] == "missing"
    shop.cued("forget", replaced)
    assert b"treble" not in stored_bytes(shop)


def test_prune_keeps_a_successor_that_holds_down_a_users_note(shop):
    old = save(shop, CLAIM)
    save(shop, "Jitter decides the retries", "agent", [JITTER], supersedes=(old,))
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", "")
    assert shop.json("prune") == []


@pytest.mark.parametrize(("key", "state"), [("c", "fresh"), ("r", "revoked"), ("f", None), ("s", "changed")])
def test_review_settles_a_stale_note_with_one_key(shop, key, state):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.replace("src/retry.py", "2**", "3**")
    assert "+    return 3**attempt" in shop.cued("review", stdin=f"?{key}").stdout
    assert states(shop).get(note) == state


@pytest.mark.parametrize(
    ("key", "after"), [("1", ["fresh", "superseded"]), ("2", ["superseded", "fresh"]), ("b", ["fresh", "fresh"])]
)
def test_review_settles_a_conflict_and_does_not_raise_it_again(shop, key, after):
    weak = save(shop, "Retries stop after 5 attempts", "agent", [BACKOFF])
    strong = save(shop, "Retries stop after 3 attempts", "user", [BACKOFF])
    assert [note["id"] for note in shop.json("review")[0]["notes"]] == [strong, weak]
    shop.cued("review", stdin=f"{key}k")
    assert [states(shop)[note] for note in (strong, weak)] == after
    assert shop.json("review") == []


def test_review_saves_an_answer_that_was_badly_anchored(shop):
    unreviewed.keep(shop.workspace, Note(CLAIM, anchors=(Anchor("gone.py"),)), "there is no gone.py")
    assert "takes the user" in shop.cued("review", env=AGENT_SHELL, stdin="k", status=2).stderr
    assert "there is no gone.py" in shop.cued("review", stdin="k").stdout
    assert [(note["text"], note["evidence"]) for note in shop.json("list")] == [(CLAIM, "agent-claimed")]
    assert unreviewed.waiting(shop.workspace) == []


def test_doctor_shows_the_last_delivery_and_the_last_error(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.read("src/retry.py", time=1e9)
    shop.hook("claude-code", "{oops")
    found = {check["topic"]: check for check in shop.json("doctor", status=1)}
    assert note in found["last delivery"]["message"]
    assert found["last error"]["level"] == "failed"
    assert "words alone" in found["model"]["message"]
