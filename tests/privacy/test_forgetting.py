import json
import random
import re
from pathlib import Path

import pytest

from cued.features.capture import unreviewed
from cued.features.failures.records import load_all
from cued.features.tasks.lifecycle import start_task
from cued.features.tasks.task import Update
from cued.features.upkeep.forgetting import forget
from cued.features.upkeep.holdings import HOLDINGS
from cued.features.upkeep.rewriting import FORGOTTEN
from cued.notes import lifecycle
from cued.notes.judged import judge_all
from cued.notes.note import AUTOMATIC_KINDS, Author, Note
from cued.notes.store import open_store
from tests.privacy.support import busy_session, files_of, records_of
from tests.support.shop import AGENT_SHELL, BACKOFF, CLAIM, save, stored_bytes

MARKED = "The staging host answers to Quuxblatt only"
LOGS = [holding.what for holding in HOLDINGS if holding.is_log]
PASTED = 'zebra"finch\\ünïcode'


def states(shop):
    store = open_store(shop.workspace)
    return {each.stored.note.id: each.state for each in judge_all(store, store.all())}


def test_a_forgotten_note_is_in_no_log_or_cache_and_no_import_brings_it_back(shop, tmp_path):
    shop.prompt(f"Please remember: {MARKED}. Then fix the retries.")
    shop.shell(f"cued remember '{MARKED}'")
    note, other = save(shop, MARKED, anchors=[BACKOFF]), save(shop, CLAIM, anchors=[BACKOFF])
    unreviewed.keep(shop.workspace, Note(MARKED), "it has no anchor")
    shop.shell(f"echo '{MARKED}' | mail")
    shop.send("stop", text=f"Noted that {MARKED.lower()}.")
    shop.send("session-start", session="two")
    (tmp_path / "old.jsonl").write_text(shop.cued("export").stdout)
    shop.cued("forget", note)
    assert b"quuxblatt" not in stored_bytes(shop)
    assert b"then fix the retries" in stored_bytes(shop)
    shop.cued("import", tmp_path / "old.jsonl", "--by", "user")
    assert b"quuxblatt" not in stored_bytes(shop)
    assert list(states(shop)) == [other]


def test_another_record_with_the_same_words_is_named_and_left(shop):
    note, task = save(shop, MARKED), start_task(shop.workspace, Author("user"), Update("Deploy", risks=(MARKED,)))
    assert f"task {task.id}" in shop.cued("forget", note).stderr
    assert MARKED in shop.cued("task", "show").stdout


def test_forgetting_a_committed_note_calls_out_git_history(shop):
    note = shop.remember(MARKED, "--share", "--by", "user")
    shop.commit()
    assert "git history" in shop.cued("forget", note).stderr
    assert b"quuxblatt" not in stored_bytes(shop)


def test_forgetting_a_successor_does_not_revive_the_old_claim(shop):
    old = save(shop, CLAIM)
    shop.cued("forget", save(shop, MARKED, supersedes=(old,)))
    assert states(shop) == {old: "superseded"}
    assert shop.json("reinstate", old)["state"] == "unanchored"


def test_a_short_note_is_found_in_no_other_word(shop):
    shop.prompt("Use uvicorn, and say no to nothing. Use uv.")
    notes = [save(shop, "Use uv."), save(shop, "Never deploy on Fridays", "agent", quote="no")]
    shop.cued("task", "start", "Use uvicorn now", "--risk", "no", "--by", "user")
    shop.cued("task", "share", "--by", "user")
    shop.commit()
    journal = files_of(shop, "journal")
    shop.cued("forget", *notes)
    assert shop.git("status", "--porcelain") == ""
    assert files_of(shop, "journal") == journal
    assert b"[forgotten]" not in stored_bytes(shop)


@pytest.mark.parametrize("seed", range(4))
def test_forgetting_any_note_leaves_every_other_record_as_it_was(shop, seed):
    forget_notes_that_overlap(shop, seed)


@pytest.mark.parametrize("fault", ["rewrites every record", "rewrites parts of words", "revives what it replaced"])
def test_that_property_fails_for_a_faulty_way_of_forgetting(shop, monkeypatch, fault):
    target, value = {
        "rewrites every record": ("features.upkeep.forgetting.HOLDINGS", [h._replace(is_log=True) for h in HOLDINGS]),
        "rewrites parts of words": ("features.upkeep.forgetting._own_words", lambda notes: re.compile("e")),
        "revives what it replaced": ("notes.removal.replaced_file", lambda store, name: f"{shop.home}/{name}"),
    }[fault]
    monkeypatch.setattr(f"cued.{target}", value)
    with pytest.raises(AssertionError, match="another record changed"):
        forget_notes_that_overlap(shop, 0)


def forget_notes_that_overlap(shop, seed):
    chance = random.Random(seed)
    words = "no use uv uvicorn retries stop after three attempts the gateway ünï .* (a) status".split()  # noqa: SIM905
    sentence = chance.choices(words, k=10)

    def text():
        """Parts of one sentence, so that the texts are in each other."""
        start = chance.randrange(9)
        return " ".join(sentence[start : chance.randint(start + 1, 10)])

    notes = []
    for _ in range(8):
        fields = {"quote": text(), "supersedes": tuple(chance.sample(notes, min(len(notes), chance.randrange(2))))}
        kind = chance.choice(["finding", "directive", "trail", "episode"])
        notes.append(
            save(shop, text(), chance.choice(["user", "agent"]), [BACKOFF][: chance.randrange(2)], kind=kind, **fields)
        )
    notes = list(dict.fromkeys(notes))
    lifecycle.share(open_store(shop.workspace), notes[0])
    for _ in range(3):
        shop.prompt(" ".join(sentence))
        start_task(shop.workspace, Author("user"), Update(" ".join(sentence), next=text(), risks=(text(),)))
        shop.shell(f"pytest -k '{text()}'", 1, f"ValueError: {' '.join(sentence)}")
    unreviewed.keep(shop.workspace, Note(f"{' '.join(sentence)} and more"), "it has no anchor")
    shop.cued("task", "share", "--by", "user")
    for note_id in chance.sample(notes, len(notes)):
        records, judged, logs = records_of(shop), states(shop), files_of(shop, *LOGS)
        store = open_store(shop.workspace)
        forget(store, stored := store.get(note_id))
        assert records.pop(stored.path)
        assert judged.pop(note_id, None) or stored.note.kind in AUTOMATIC_KINDS
        assert (records_of(shop), states(shop)) == (records, judged), "another record changed"
        for path, after in files_of(shop, *LOGS).items():
            assert lost_only(stored.note, logs[path].decode(), after.decode()), "another record changed"


def lost_only(note, before, after):
    """Whether a log lost the note's whole text or quote, and not a letter more."""
    own = "|".join(re.escape(each.rstrip(". ")) for each in (note.text, note.quote or note.text, FORGOTTEN))
    return bool(re.fullmatch(f"(?:{own})".join(map(re.escape, after.split(FORGOTTEN))), before))


def test_a_pasted_text_is_shown_first_and_then_goes_from_everything(shop):
    busy_session(shop, "one", PASTED)
    before = stored_bytes(shop)
    shown = shop.cued("forget", "--matching", PASTED).stdout
    assert all(part in shown for part in ("journal one", "task ", "failure ", "note ", "Nothing was changed"))
    assert "finch" not in shown
    assert stored_bytes(shop).count(b"finch") == before.count(b"finch") > 0
    counts = len(shop.json("list")), len(load_all(shop.workspace)[0])
    assert "still holds" not in shop.cued("forget", "--matching", "-", "--yes", stdin=f"{PASTED.upper()}\r\n").stderr
    assert b"finch" not in stored_bytes(shop)
    assert (len(shop.json("list")), len(load_all(shop.workspace)[0])) == counts
    assert "Ship [forgotten]" in shop.cued("resume").stdout
    assert not [
        check
        for check in shop.json("doctor", status=None)
        if check["topic"] in ("notes", "tasks") and check["level"] != "ok"
    ]


def test_a_text_that_was_stored_cut_short_goes_too(shop):
    shop.shell(f"deploy {'x ' * 285} zebrafinch-and-a-very-long-tail-of-words-behind-it")
    assert b"zebrafinch" in stored_bytes(shop)
    shop.cued("forget", "--matching", "zebrafinch-and-a-very-long-tail-of-words-behind-it", "--yes")
    assert b"zebrafinch" not in stored_bytes(shop)


def test_a_guard_still_blocks_after_a_word_in_it_was_forgotten(shop):
    note = shop.remember("Never touch zebrafinch", "--command", "dropdb", "--guard", "block")
    shop.cued("approve", note)
    shop.cued("forget", "--matching", "zebrafinch", "--yes")
    assert open_store(shop.workspace).get(note).blocks


def test_a_damaged_record_that_holds_the_text_is_named(shop):
    broken = shop.write(".git/cued/tasks/abc.json", '{"changes": "zebrafinch')
    assert "abc.json still holds it" in shop.cued("forget", "--matching", "zebrafinch", "--yes").stderr
    assert broken.read_text() == '{"changes": "zebrafinch'


def test_a_session_goes_with_all_that_came_from_it_and_no_other(shop):
    busy_session(shop, "kept-session", "ostrich")
    kept = records_of(shop)
    busy_session(shop, "doomed-session", "zebrafinch")
    found = shop.json("forget", "--session", "last")
    assert (found["forgotten"], b"zebrafinch" in stored_bytes(shop)) == ([], True)
    assert "journal doomed-session" in [each["where"] for each in found["found"]]
    shop.cued("forget", "--session", "doomed-s", "--yes")
    assert b"zebrafinch" not in stored_bytes(shop)
    assert b"doomed-session" not in stored_bytes(shop)
    assert records_of(shop) == kept
    assert b"ostrich" in b"".join(files_of(shop, "handoff").values())
    assert "holds nothing" in shop.cued("forget", "--session", "doomed-session", status=2).stderr


def test_a_task_that_two_sessions_wrote_keeps_the_others_part(shop):
    shop.cued("task", "start", "Ship it", "--risk", "ostrich", env=AGENT_SHELL)
    shop.cued("task", "update", "--risk", "zebrafinch", env=AGENT_SHELL | {"CLAUDE_CODE_SESSION_ID": "two"})
    shop.cued("forget", "--session", "two", "--yes")
    assert json.loads(shop.cued("task", "show", "--json").stdout)["risks"] == ["ostrich"]


@pytest.mark.parametrize("arguments", [[], ["--matching", "no"], ["--session", " "], ["abc", "--session", "one"]])
def test_a_request_that_is_unclear_or_too_broad_is_refused(shop, arguments):
    shop.cued("forget", *arguments, "--yes", status=2)


def test_every_file_in_the_store_is_in_the_table(shop):
    busy_session(shop, "one", "ostrich")
    shop.cued("doctor", status=None)
    listed = {file.path for holding in HOLDINGS for file in holding.files(shop.workspace)}
    assert {str(path) for path in (shop.root / ".git/cued").rglob("*") if path.is_file()} - listed == set()


def test_the_threat_model_says_what_the_table_does():
    page = (Path(__file__).parents[2] / "docs/threat-model.md").read_text(encoding="utf-8")
    rows = [
        line.strip("| ").split(" | ") for line in page.partition("| What | Where |")[2].split("\n\n")[0].split("\n")
    ]
    assert [(what.lower(), holds, kept) for what, _, holds, kept in rows[2:]] == [
        (each.what, each.holds, each.kept) for each in HOLDINGS
    ]
