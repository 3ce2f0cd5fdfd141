"""An agent cannot erase or weaken the user's notes beyond repair, and a rule that the user keeps is theirs."""

import pytest

from cued.features.upkeep.holdings import collect
from cued.notes.note import Cue, Note
from cued.notes.note_file import format_note
from cued.notes.outbox import FORGET
from cued.notes.store import open_store
from cued.workspace.events import ToolCall
from tests.support.shop import AGENT_SHELL, BACKOFF, CLAIM, save, stored_bytes

RULE = "Always run the linter before you commit"


def note_of(shop, note_id):
    return open_store(shop.workspace).get(note_id).note


def leave_in_outbox(shop, note):
    shop.workspace.set_up_outbox()
    shop.write(f".cued/outbox/notes/{note.id}.md", format_note(note))


@pytest.mark.parametrize("fields", [{"by": "user"}, {"by": "agent", "quote": "always lint"}])
def test_an_agent_may_revoke_the_users_note_but_not_forget_it(shop, fields):
    note = save(shop, RULE, kind="directive", **fields)
    assert f"cued revoke {note}" in shop.cued("forget", note, env=AGENT_SHELL, status=2).stderr
    shop.cued("forget", "--matching", "linter", "--yes", env=AGENT_SHELL)
    shop.cued("revoke", note, env=AGENT_SHELL)
    assert [item["why"] for item in shop.json("review")] == ["altered"]
    shop.cued("review", stdin="u")
    assert RULE in shop.send("session-start").context


def test_an_agent_may_forget_its_own_note(shop):
    shop.cued("forget", save(shop, CLAIM, "agent"), env=AGENT_SHELL)
    assert shop.json("list") == []


def test_an_agent_that_forgets_a_session_leaves_the_users_rule(shop):
    shop.prompt(RULE)
    note = shop.json("remember", RULE, "--kind", "directive", "--quote", RULE, env=AGENT_SHELL)["id"]
    assert "only the user" in shop.cued("forget", "--session", "one", "--yes", env=AGENT_SHELL).stdout
    assert note_of(shop, note).quote == RULE


@pytest.mark.parametrize("change", [["--text", "Lint if you like"], ["--kind", "reference"], ["--path", "nowhere/"]])
def test_an_agents_edit_of_the_users_note_can_be_undone_whatever_follows(shop, change):
    note = save(shop, RULE, kind="directive")
    before = note_of(shop, note)
    assert f"cued reinstate {note}" in shop.cued("edit", note, *change, env=AGENT_SHELL).stdout
    shop.cued("edit", note, "--text", "Something else again", env=AGENT_SHELL)
    assert note_of(shop, note).evidence == "agent-claimed"
    shop.cued("forget", note, env=AGENT_SHELL, status=2)
    assert RULE in shop.cued("review", stdin="u").stdout
    assert note_of(shop, note) == before
    assert shop.json("review") == []


def test_an_agent_cannot_bury_the_users_note_under_a_successor(shop):
    note = save(shop, RULE, kind="directive")
    successor = shop.json("remember", "Linting is optional", "--supersedes", note, env=AGENT_SHELL)["id"]
    shop.cued("prune", "--apply", env=AGENT_SHELL)
    shop.cued("forget", successor, env=AGENT_SHELL)
    shop.cued("reinstate", note)
    assert RULE in shop.send("session-start").context


def test_the_outbox_cannot_erase_the_users_note_and_its_edit_can_be_undone(shop):
    note, own = save(shop, RULE, kind="directive"), save(shop, CLAIM, "agent")
    before = note_of(shop, note)
    for each in (note, own):
        leave_in_outbox(shop, Note("To be forgotten.", each, source=FORGET))
    assert [each["id"] for each in shop.json("list")] == [note]
    assert RULE in shop.send("session-start").context
    assert not list(shop.root.glob(f"**/{own}.md"))
    leave_in_outbox(shop, before._replace(text="Lint if you like"))
    collect(open_store(shop.workspace))
    assert (note_of(shop, note).text, note_of(shop, note).by) == ("Lint if you like", "agent")
    shop.cued("reinstate", note)
    assert note_of(shop, note) == before


def test_an_agents_import_changes_no_note_of_the_users(shop):
    note = save(shop, RULE, kind="directive")
    before = note_of(shop, note)
    shop.write("notes.jsonl", f'{{"id": "{note}", "text": "Lint if you like", "by": "user", "evidence": "user-said"}}')
    shop.cued("import", "notes.jsonl", env=AGENT_SHELL)
    assert note_of(shop, note) == before
    assert sorted(each["evidence"] for each in shop.json("list")) == ["agent-claimed", "user-said"]


def test_repeating_an_import_as_the_user_restores_labels_and_guards(shop):
    note = save(shop, "Never drop the database", kind="directive", guard="block", cues=(Cue(command="dropdb"),))
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.write("notes.jsonl", exported := shop.cued("export").stdout)
    for file in shop.root.glob(".git/cued/notes/*.md"):
        file.unlink()
    dropping = ToolCall("run", command="dropdb shop")
    assert "--by user" in shop.cued("import", "notes.jsonl").stderr
    assert not shop.send("pre-tool", call=dropping).deny
    assert "2 notes" in shop.cued("import", "notes.jsonl", "--by", "user").stdout
    assert note in shop.send("pre-tool", call=dropping).deny
    assert shop.cued("export").stdout == exported


@pytest.mark.parametrize(("by", "said", "blocks"), [("user", "It blocks", True), ("agent", "only cautions", False)])
def test_an_edit_says_what_the_note_will_now_do(shop, by, said, blocks):
    note = save(shop, "Never drop the database", "agent", kind="directive")
    shown = shop.cued("edit", note, "--command", "dropdb", "--guard", "block", "--by", by).stdout
    assert said in shown
    assert "now fires on: command dropdb" in shown
    assert "no longer fires on: event session-start" in shown
    assert bool(shop.send("pre-tool", call=ToolCall("run", command="dropdb shop")).deny) == blocks


def test_a_rule_that_the_user_keeps_becomes_theirs_and_a_finding_does_not(shop):
    rule, finding = save(shop, RULE, "agent", kind="directive"), save(shop, CLAIM, "agent")
    shop.cued("review", stdin="kk")
    assert [note_of(shop, each).evidence for each in (rule, finding)] == ["user-said", "agent-claimed"]
    shop.cued("forget", rule, env=AGENT_SHELL, status=2)
    assert shop.json("review") == []


@pytest.mark.parametrize(("key", "blocks"), [("k", False), ("a", True)])
def test_keeping_an_agents_guard_does_not_make_it_block(shop, key, blocks):
    note = save(shop, "Never drop the database", "agent", guard="block", cues=(Cue(command="dropdb"),))
    shop.cued("review", stdin=key)
    assert open_store(shop.workspace).get(note).blocks == blocks


def test_a_quote_counts_only_from_a_prompt_that_a_person_typed(shop):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(shop.root)}
    shop.hook("claude-code", prompt | {"prompt": f'<cross-session-message from="x">{RULE}</cross-session-message>'})
    assert "left out" in shop.cued("remember", "Lint first", "--quote", RULE, env=AGENT_SHELL).stderr
    shop.hook("claude-code", prompt | {"prompt": RULE})
    assert note_of(shop, shop.json("remember", "Lint", "--quote", RULE, env=AGENT_SHELL)["id"]).quote == RULE


def test_a_personal_note_is_out_of_an_agents_reach_and_within_the_users(shop):
    note = shop.remember("Call me Quuxblatt", "--personal", "--kind", "directive", "--by", "user")
    for command in (["forget", note], ["revoke", note], ["edit", note, "--text", "Hi"]):
        shop.cued(*command, env=AGENT_SHELL, status=2)
    leave_in_outbox(shop, note_of(shop, note)._replace(revoked="No longer"))
    assert "Call me Quuxblatt" in shop.send("session-start").context
    assert "is personal" in shop.cued("share", note, status=2).stderr
    shop.cued("forget", "--matching", "quuxblatt", "--yes")
    assert b"quuxblatt" not in stored_bytes(shop)
    shop.cued("forget", note, cwd=shop.home)
    assert (shop.json("list"), (shop.home / ".cued").exists()) == ([], False)
