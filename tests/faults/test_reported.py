"""Faults that users of similar tools report, where no single package's tests hold the right result."""

import json
import random
import re
import shutil
import time
from pathlib import Path

import pytest

from cued.notes.store import open_store
from tests.adapters.samples import captured
from tests.faults import hooks
from tests.faults.hooks import FILE, delivered, files_in, fire, payloads
from tests.support.project import CUED, Project
from tests.support.shop import BACKOFF, CLAIM, RETRY, save, stored_bytes

TOKEN = "ghp_" + "a1B2" * 9


def claude(shop, name, **changes):
    return captured("claude-code")[name] | {"cwd": str(shop.root), "session_id": "one"} | changes


def answered(shop, payload):
    """The reply of a real hook. A busy machine can make one give up, so it gets several tries."""
    replies = (shop.hook("claude-code", payload, status=None) for _ in range(8))
    return next(reply["hookSpecificOutput"] for reply in replies if "hookSpecificOutput" in reply)


def clone_of(shop):
    shop.git("clone", "--quiet", ".", "../clone")
    clone = Project(shop.root.with_name("clone"), shop.home)
    clone.workspace.set_up()
    return clone


def states(project):
    return {note["text"]: note["state"] for note in project.json("list")}


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_stop_that_would_have_asked_lets_go_when_the_store_is_broken(shop, client):
    shop.write(".git/cued/config.toml", "capture_after = 12")
    for number in range(15):
        shop.read(shop.write(f"src/file{number}.py", "x = 1\n").relative_to(shop.root).as_posix(), attended=True)
    transcript = shop.write(shop.home / "rollout", json.dumps({"payload": {"source": "cli"}}))
    attended = {"under": hooks.DISK_FULL, "env": {"CLAUDE_CODE_SESSION_ATTENDED": "1"}}
    for is_active in (False, True, False, True, False):
        stop = claude(shop, "Stop", stop_hook_active=is_active, transcript_path=str(transcript))
        assert "additionalContext" not in fire(shop, client, json.dumps(stop), **attended)
    assert shop.send("stop", attended=True).ask


@pytest.mark.parametrize("trigger", ["manual", "auto"])
def test_a_compaction_goes_ahead_and_the_work_in_hand_outlives_it(shop, trigger):
    shop.prompt("Make the retries gentler")
    shop.edit(FILE, "2**", "3**")
    assert hooks.faults([fire(shop, "claude-code", json.dumps(claude(shop, f"PreCompact.{trigger}")))]) == []
    resumed = shop.send("post-compaction").context
    assert f"{FILE} (edited)" in resumed


def test_a_failure_sent_to_its_own_hook_is_recalled_in_the_next_session(shop):
    failed = {"tool_input": {"command": "pytest"}, "error": f"Exit code 1\n{hooks.RED}"}
    first = json.dumps(claude(shop, "PostToolUseFailure.Bash", **failed))
    assert any(fire(shop, "claude-code", first) == "" and shop.json("failures") for _ in range(8))
    again = claude(shop, "PostToolUseFailure.Bash", **failed, session_id="two", tool_use_id="another")
    assert f"Known to fail: {hooks.RED}" in answered(shop, again)["additionalContext"]


def test_a_guard_denies_rather_than_asks_in_auto_mode(shop):
    shop.remember("Plain tsc litters the tree", "--command", "tsc", "--guard", "block", "--by", "user")
    call = claude(shop, "PreToolUse.Bash", tool_input={"command": "npx tsc"}, permission_mode="auto")
    assert answered(shop, call)["permissionDecision"] == "deny"


def test_timeouts_are_in_each_clients_own_unit_and_hook_entries_have_its_shape(shop):
    units = {".claude/settings.local.json": 1, ".codex/hooks.json": 1, ".gemini/settings.json": 1000}
    shop.cued("init", "--no-model", "--harness", "claude-code", "--harness", "codex", "--harness", "gemini-cli")
    for name, per_second in units.items():
        groups = [group for event in json.loads((shop.root / name).read_text())["hooks"].values() for group in event]
        assert all({"hooks"} <= set(group) <= {"matcher", "hooks"} for group in groups)
        for handler in (handler for group in groups for handler in group["hooks"]):
            assert (handler["type"], type(handler["command"])) == ("command", str)
            assert 2 <= handler["timeout"] / per_second <= 30


def test_neither_work_in_fifty_folders_nor_doctor_leaves_a_file_outside_the_store(shop):
    shop.write(".githooks/pre-commit", "#!/bin/sh\nlint\n")
    shop.git("config", "core.hooksPath", ".githooks")
    paths = [shop.write(f"pkg{number}/a.py", "x = 1\n") for number in range(50)]
    shop.cued("init", "--no-model", "--harness", "claude-code")

    def outside():
        found = files_in(shop.root) | files_in(shop.home)
        return {path: data for path, data in found.items() if not path.is_relative_to(shop.workspace.store)}

    before = outside()
    for path in paths:
        shop.read("a.py", cwd=str(path.parent))
    for kind in ("stop", "session-end", "session-start"):
        shop.send(kind)
    for _ in range(2):
        shop.cued("doctor", status=None)
    assert outside() == before


def test_when_writes_fail_doctor_fails_and_shows_the_last_good_capture(shop):
    shop.write(".git/cued/config.toml", "capture_after = 12")
    shop.prompt("Look around", attended=True)
    for number in range(15):
        shop.read(shop.write(f"src/file{number}.py", "x = 1\n").relative_to(shop.root).as_posix(), attended=True)
    assert shop.send("stop", attended=True).ask
    shop.send("stop", attended=True, continued=True, text=f"<cued-notes>\nnote: {CLAIM}\n</cued-notes>")
    [note] = shop.json("list")
    found = json.loads(shop.run(*hooks.DISK_FULL, CUED, "doctor", "--json", status=1).stdout)
    assert [check["level"] for check in found if check["topic"] == "store"] == ["failed"]
    assert any(check["topic"] == "last capture" and note["id"] in check["message"] for check in found)


def test_a_save_on_a_full_disk_is_refused_and_harms_no_note(shop):
    note = save(shop, CLAIM)
    for command in (["remember", "Another"], ["revoke", note], ["task", "start", "Deploy"]):
        [line] = shop.run(*hooks.DISK_FULL, CUED, *command, status=2).stderr.splitlines()
        assert line.startswith("cued: ")
    assert (states(shop), shop.json("task", "list")) == ({CLAIM: "unanchored"}, [])


def test_a_line_cut_short_by_a_full_disk_costs_no_later_one(shop):
    append = "import sys; from cued.workspace.files import append_line; append_line('./log', sys.argv[1])"
    python = CUED.with_name("python")
    shop.run("sh", "-c", 'ulimit -f 1 && exec "$@"', "sh", python, "-c", append, "x" * 5000, status=1)
    assert (shop.root / "log").exists()
    shop.run(python, "-c", append, "whole")
    assert (shop.root / "log").read_text() == "whole\n"


def test_with_git_and_home_read_only_a_save_succeeds_in_the_workspace(shop):
    shop.run("chmod", "-R", "a-w", ".git", shop.home)
    shop.run(*hooks.HEEDING_MODES, CUED, "remember", CLAIM, "--anchor", BACKOFF)
    shop.run("chmod", "-R", "u+w", ".git", shop.home)
    assert len(list(shop.root.glob(".cued/outbox/notes/*.md"))) == 1
    assert "fresh, agent-claimed" in shop.read(FILE)
    assert shop.git("status", "--porcelain") == ""


DAMAGE = {
    "junk": lambda data: random.Random(0).randbytes(len(data)),
    "cut short": lambda data: data[: len(data) // 2 + 7],
    "emptied": lambda data: b"",
    "zeroed past its header": lambda data: data[:4096] + bytes(len(data[4096:])),
    "zeroed at its end": lambda data: data[:-8192] + bytes(8192),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_damaged_cache_is_rebuilt_with_no_loss(shop, damage):
    note = hooks.lived_in(shop)
    shop.cued("map")
    hooks.work(shop, "again")
    before, caches = states(shop), [*hooks.files_in(shop.root / ".git/cued/cache"), *shop.root.glob(".git/cued/*.db")]
    assert len(caches) >= 6
    for cache in caches:
        hooks.work(shop, f"before {cache.name}")
        if cache.exists():
            cache.write_bytes(DAMAGE[damage](cache.read_bytes()))
        assert f"[{note} fresh" in hooks.work(shop, cache.name)
    assert states(shop) == before


def test_doctor_mends_a_cache_whose_rows_are_damaged(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    time.sleep(0.1)  # a note that has only just been written is read again in any case
    shop.read(FILE)
    [index] = Path(shop.workspace.store).glob("cache/notes-*.db")
    index.write_bytes(index.read_bytes().replace(b'["Retries', b"{{Retries"))
    assert hooks.notices([fire(shop, "codex", payloads("codex", shop.root)["read"]) for _ in range(3)])
    shop.cued("doctor", status=None)
    assert delivered(shop, "codex", CLAIM)


def test_two_clones_add_confirm_and_revoke_different_notes_and_plain_git_merges_them(shop):
    def add(place, text):
        return place.remember(text, "--anchor", BACKOFF, "--share", "--by", "user")

    ids = {text: add(shop, text) for text in ("We confirm", "We revoke", "They confirm", "They revoke")}
    shop.replace(FILE, "2**", "3**")
    shop.commit()
    clone = clone_of(shop)
    for place, who in ((shop, "We"), (clone, "They")):
        add(place, f"{who} add")
        place.cued("confirm", ids[f"{who} confirm"])
        place.cued("revoke", ids[f"{who} revoke"])
        place.commit()
    shop.git("pull", "--quiet", "--no-rebase", "--no-edit", clone.root, "main")
    clone.git("pull", "--quiet", "--ff-only")
    outcomes = {"add": "fresh", "confirm": "fresh", "revoke": "revoked"}
    expected = {f"{who} {did}": state for who in ("We", "They") for did, state in outcomes.items()}
    assert states(shop) == states(clone) == expected


def test_uncommitted_notes_survive_a_pull_a_change_of_branch_and_a_new_index(shop):
    clone = clone_of(shop)
    save(clone, "Private")
    clone.remember("Shared", "--share", "--by", "user")
    shop.remember("Theirs", "--share", "--by", "user")
    shop.commit()
    clone.git("pull", "--quiet")
    clone.git("switch", "--quiet", "--detach", "HEAD~")
    assert set(states(clone)) == {"Private", "Shared"}
    clone.git("switch", "--quiet", "main")
    shutil.rmtree(clone.workspace.in_store("cache"))
    assert set(states(clone)) == {"Private", "Shared", "Theirs"}


def test_older_notes_are_all_kept_and_a_newer_one_is_refused_untouched(shop):
    for number in range(150):
        shop.write(f".git/cued/notes/old{number}.md", f"+++\n+++\nFact {number}\n")
    shop.write(".git/cued/notes/new.md", "+++\nformat = 2\n+++\nLater\n")
    before = files_in(shop.root / ".git/cued/notes")
    assert {stored.note.text for stored in open_store(shop.workspace).all()} == {f"Fact {n}" for n in range(150)}
    assert "upgrade cued" in shop.cued("doctor", status=1).stdout
    assert files_in(shop.root / ".git/cued/notes") == before


def test_a_repository_with_a_space_an_apostrophe_and_an_accent_in_its_path(tmp_path, home):
    place = Project.create(tmp_path / "Zoë's repo #1?", home)
    place.write(FILE, RETRY)
    place.commit()
    place.cued("init", "--no-model", "--harness", "claude-code")
    place.remember(CLAIM, "--anchor", BACKOFF)
    assert delivered(place, "claude-code", "fresh, agent-claimed")


def test_the_id_in_an_injection_changes_that_note_and_no_other(shop):
    other = save(shop, "Totals are in cents", anchors=["src/cart.py"])
    save(shop, CLAIM, anchors=[BACKOFF])
    untouched = Path(open_store(shop.workspace).get(other).path)
    before = untouched.read_bytes()
    [shown] = re.findall(r"- \[(\w+) ", shop.read(FILE))
    shop.cued("edit", shown, "--text", "Retries stop early")
    assert shop.json("show", shown)["text"] == "Retries stop early"
    shop.cued("forget", shown)
    assert files_in(untouched.parent) == {untouched: before}


def test_a_token_in_a_prompt_note_command_output_or_file_is_never_stored_or_injected(shop):
    shop.replace(FILE, "return None", f"return '{TOKEN}'")
    shop.remember(f"Log in with {TOKEN}", "--anchor", BACKOFF, "--verify", f"login {TOKEN}")
    told = shop.prompt(f"Deploy with {TOKEN}") + shop.shell(f"grep -r {TOKEN} src", output=f"{FILE}:6:{TOKEN}")
    told += shop.shell(f"./deploy.sh {TOKEN}", 1, f"Error: {TOKEN} has expired") + shop.read(FILE)
    told += shop.edit(FILE, f"'{TOKEN}'", f"('{TOKEN}', 1)") + shop.send("post-compaction").context
    told += hooks.work(shop, "two") + shop.shell(f"./deploy.sh {TOKEN}", session="two")
    assert "Log in with [redacted" in told
    assert TOKEN not in told
    assert TOKEN.lower().encode() not in stored_bytes(shop)


def test_arguments_and_imports_that_are_not_utf8_are_saved_as_far_as_they_are_text(shop):
    shop.cued("remember", "Caf\udce9 opens at nine")
    shop.cued("import", shop.write(shop.home / "a.jsonl", '{"text": "Tea \\ud83d is at four"}'))
    assert set(states(shop)) == {"Caf\ufffd opens at nine", "Tea ? is at four"}


def test_a_locale_without_utf8_changes_no_text(shop):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shop.cued("remember", "Café 备份", env=ascii_only)
    assert [note["text"] for note in shop.json("list", env=ascii_only)] == ["Café 备份"]


def test_a_whole_number_may_be_imported_with_a_point(shop):
    shop.cued("import", shop.write(shop.home / "a.jsonl", '{"text": "Dear", "cost_calls": 12.0}'))
    assert json.loads(shop.cued("export").stdout)["cost_calls"] == 12
