"""What a deadline, a kill or a cold cache must not cost."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from benchmarks.interruptions import run_trials
from cued import engine
from cued.features import waking
from cued.notes import store as stores
from cued.notes.note import Cue
from cued.session import journal
from cued.session.ledger import Ledger
from cued.workspace.errors import OutOfTimeError
from cued.workspace.events import ToolCall
from tests.faults.hooks import DISK_FULL, hook_words
from tests.support.shop import BACKOFF, CLAIM, save

PUBLISH = ToolCall("run", command="npm publish")


def many_notes(shop, count):
    (folder := Path(shop.workspace.in_store("notes"))).mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"a{number}.md").write_text(f'+++\nanchors = ["src/cart.py"]\n+++\nFiller {number}\n')


def out_of_time(*arguments, **options):
    raise OutOfTimeError("out of time")


def hurried(shop, kind, seconds=0.6, **fields):
    return engine.handle(shop.workspace.with_time_limit(seconds), shop.event(kind, **fields))


@pytest.mark.parametrize("how", ["killed", "starved"])
def test_an_interrupted_hook_loses_no_answer_stop_or_denial(shop, how):
    tally = run_trials(shop, how, trials=6, seed=1)
    assert tally.recorded
    assert tally.lost == []


@pytest.mark.parametrize("gone", [["cache"], ["cache", "binding"]])
def test_guards_directives_and_the_file_being_read_never_wait_for_the_index(shop, gone):
    many_notes(shop, 1500)
    save(shop, "Never publish", cues=(Cue(command="npm publish"),), guard="block")
    save(shop, "Answer in British English", kind="directive")
    save(shop, CLAIM, anchors=[BACKOFF])
    many_notes(shop, 5000)

    def cold(kind, **fields):
        for name in gone:
            shutil.rmtree(shop.workspace.in_store(name), ignore_errors=True)
        return hurried(shop, kind, 1.4, **fields)

    assert "Never publish" in cold("pre-tool", call=PUBLISH).deny
    assert "British English" in cold("session-start").context
    assert CLAIM in cold("post-tool", call=ToolCall("read", paths=("src/retry.py",))).context


@pytest.mark.parametrize("trouble", ["a folder in the journal's place", "a full disk"])
def test_a_denial_holds_when_the_journal_cannot_be_written(shop, trouble):
    save(shop, "Never publish", cues=(Cue(command="npm publish"),), guard="block")
    shop.shell("ls", session="other")
    os.mkdir(journal.session_file(shop.workspace, "one"))
    sent = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(shop.root), "tool_name": "Bash"}
    sent["tool_input"] = {"command": "npm publish"}
    under = DISK_FULL if trouble == "a full disk" else ()
    assert '"deny"' in shop.run(*under, *hook_words("claude-code"), stdin=json.dumps(sent)).stdout


def test_cooldowns_and_use_counts_outlive_the_caches(shop):
    note = save(shop, CLAIM, cues=(Cue(path="src", cooldown="1d"),), verify="pytest")
    assert CLAIM in shop.read("src/retry.py")
    shop.shell("pytest")
    shutil.rmtree(shop.workspace.in_store("cache"))
    assert shop.read("src/retry.py", session="two") == ""
    assert Ledger(shop.workspace, "", "", 0).uses([note]) == {note: 1}


def test_a_failure_that_a_deadline_cut_off_is_recorded_by_the_next_hook(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(engine, "catch_up", out_of_time)
        with pytest.raises(OutOfTimeError):
            shop.send("post-tool", call=ToolCall("run", command="pytest", exit_code=1, output="FAILED t.py::test_a"))
    assert shop.json("failures") == []
    shop.read("src/cart.py", session="two")
    assert [each["command"] for each in shop.json("failures")] == ["pytest"]
    assert list(shop.root.glob(".git/cued/backlog/*")) == []


def test_a_note_edited_in_place_is_noticed_within_a_known_number_of_prompts(shop, monkeypatch):
    monkeypatch.setattr(stores, "SWEPT_FILES", 10)
    many_notes(shop, 35)
    time.sleep(0.05)
    shop.send("session-start")
    Path(shop.workspace.in_store("notes", "a20.md")).write_text(
        '+++\nanchors = ["src/retry.py"]\n+++\nEdited by hand\n'
    )
    looked_at = []
    monkeypatch.setattr(stores, "signature", lambda path, real=stores.signature: looked_at.append(path) or real(path))
    for _ in range(4):
        shop.prompt("Rename the invoice")
    assert len([path for path in looked_at if path.endswith(".md")]) <= 40
    assert "Edited by hand" in shop.read("src/retry.py")


def test_a_feature_that_runs_out_of_time_costs_no_directive_and_no_answer(shop, monkeypatch):
    save(shop, "Answer in British English", kind="directive")
    shop.write(".git/cued/config.toml", "capture_after = 3")
    for _ in range(3):
        shop.read("src/retry.py", attended=True)
    assert shop.send("stop", attended=True).ask
    with monkeypatch.context() as patch:
        patch.setattr(waking, "_observe", out_of_time)
        started = shop.send("session-start", session="two")
        shop.send("stop", text=f"<cued-notes>\nnote: {CLAIM}\n</cued-notes>")
    assert list(shop.root.glob(".git/cued/backlog/*"))
    assert "British English" in started.context
    assert "out of time" in started.notice
    shop.send("session-start", session="three")
    assert not list(shop.root.glob(".git/cued/backlog/*"))
    assert CLAIM in [each["text"] for each in shop.json("list")]


@pytest.mark.parametrize("command", ["list", "doctor"])
def test_work_too_long_for_any_hook_holds_up_nothing_and_waits_for_a_command(shop, monkeypatch, command):
    shop.send("session-start")
    tried, finish = [], waking._finish

    def slow_for_one(workspace, config, event):
        if event.session != "long":
            return finish(workspace, config, event)
        tried.append(event)
        raise OutOfTimeError("out of time")

    monkeypatch.setattr(waking, "_finish", slow_for_one)
    with monkeypatch.context() as patch:
        patch.setattr(engine, "catch_up", out_of_time)
        for session in ("long", "short"):
            call = ToolCall("run", command=f"pytest {session}", exit_code=1, output=f"FAILED t.py::test_{session}")
            with pytest.raises(OutOfTimeError):
                shop.send("post-tool", call=call, session=session)
    for _ in range(6):
        shop.read("src/cart.py")
    assert len(tried) == 3
    assert [each["command"] for each in shop.json("failures")] == ["pytest short"]
    for _ in range(12):
        shop.send("stop")
    assert len(tried) == 10
    shop.cued(command, status=None)
    assert {each["command"] for each in shop.json("failures")} == {"pytest short", "pytest long"}
