"""Small versions of `benchmarks.kills`."""

import json
import os
import sys

import pytest

from benchmarks.kills import run_hooks
from cued.notes.lifecycle import revoke
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.errors import CuedError
from cued.workspace.records import NOTES
from tests.faults.hooks import Sandboxed
from tests.support.project import CUED
from tests.support.shop import CLAIM, save, stored_bytes

# In a process of its own, since the writers are forked and a test runner has threads.
WRITERS = """
import json, sys
from benchmarks.kills import Project, run_writers
print(json.dumps(run_writers(Project(*sys.argv[1:3]), *json.loads(sys.argv[3]))._asdict()))
"""
# Runs a command of cued's, and dies where a finished draft would take the real file's place.
DYING = "import os; os.replace = lambda *paths: os._exit(9); from cued.cli import main; main()"


def tally(shop, pytestconfig, *arguments):
    words = [sys.executable, "-c", WRITERS, shop.root, shop.home, json.dumps(arguments)]
    return json.loads(shop.run(*words, env={"PYTHONPATH": str(pytestconfig.rootpath)}).stdout)


def test_killed_writers_lose_and_tear_nothing_that_was_acknowledged(shop, pytestconfig):
    found = tally(shop, pytestconfig, 40, 10**6, True)
    assert found.pop("acknowledged") > 0
    assert found == {"killed": 40, "lost": [], "torn": [], "errors": 0}


def test_sixteen_writers_in_four_worktrees_keep_every_change(shop, pytestconfig):
    found = tally(shop, pytestconfig, 16, 2, False)
    assert found == {"killed": 0, "acknowledged": 16 * 2 * 3, "lost": [], "torn": [], "errors": 0}


def test_killed_hooks_leave_no_process_and_no_damage(shop):
    killed, left, still_delivers = run_hooks(shop, 20, 6)
    assert killed
    assert (left, still_delivers) == ([], True)


@pytest.mark.parametrize("shared", [False, True])
def test_a_killed_writers_draft_goes_with_its_forgotten_note(shop, shared):
    note = shop.remember("The host answers to Quuxblatt", "--by", "user", *["--share"] * shared)
    shop.cued("list")  # so that the caches are written, and the note's is the first draft
    shop.run(sys.executable, "-c", DYING, "revoke", note, status=9)
    assert list(shop.root.rglob(f".{note}.md.*.tmp"))
    shop.cued("forget", note)
    assert b"quuxblatt" not in stored_bytes(shop)


def test_doctor_removes_only_abandoned_drafts(shop):
    note = save(shop, CLAIM)
    for _ in range(2):
        shop.run(sys.executable, "-c", DYING, "revoke", note, status=9)
    abandoned, recent = shop.root.rglob("*.tmp")
    os.utime(abandoned, (0, 0))
    shop.run(CUED, "doctor", status=None)
    assert list(shop.root.rglob("*.tmp")) == [recent]


def test_a_sandboxed_change_waits_while_its_record_is_being_moved_in(shop):
    sandbox = Sandboxed(*shop.workspace)
    note = remember(open_store(sandbox), Note(CLAIM, quote="never again"), Author()).note
    attempts, impatient = [], open_store(sandbox)
    impatient.workspace = sandbox.with_time_limit(0)

    def revoke_meanwhile(path):
        with pytest.raises(CuedError, match="cannot lock"):
            revoke(impatient, note.id, "wrong", Author())
        attempts.append(os.path.basename(path))

    NOTES.collect(shop.workspace, revoke_meanwhile)
    assert attempts == [f"{note.id}.md"]
