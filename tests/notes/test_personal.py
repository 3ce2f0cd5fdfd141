import json

import pytest

from tests.support.project import Project
from tests.support.shop import AGENT_SHELL, BACKOFF

RULE = "Answer in British English"


@pytest.fixture
def rule(shop):
    return shop.remember(RULE, "--personal", "--kind", "directive", "--by", "user")


@pytest.fixture
def other(tmp_path, home):
    return Project.create(tmp_path / "other", home)


def personal_files(project):
    return {file.name: file.read_text() for file in (project.home / ".config/cued/notes").glob("*")}


def test_it_is_delivered_listed_edited_exported_and_forgotten_in_another_repository(rule, other):
    assert "user-said" in other.send("session-start").context
    assert [(note["id"], note["personal"]) for note in other.json("list")] == [(rule, True)]
    assert "(personal)" in other.cued("list").stdout
    other.cued("edit", rule, "--text", "Answer in French", "--by", "user")
    assert other.json("show", rule)["text"] == json.loads(other.cued("export").stdout)["text"] == "Answer in French"
    other.cued("forget", rule)
    assert personal_files(other) == {}


def test_a_change_in_one_repository_reaches_a_session_that_is_open_in_another(shop, other):
    assert other.shell("terraform plan") == ""
    shop.remember("Pass -lock-timeout=60s to terraform", "--personal", "--command", "terraform")
    assert "lock-timeout" in other.shell("terraform plan")


def test_the_users_guard_blocks_everywhere(shop, other):
    from cued.workspace.events import ToolCall

    shop.remember(
        "Never force a push", "--personal", "--command", "git push --force", "--guard", "block", "--by", "user"
    )
    assert "Never force" in other.send("pre-tool", call=ToolCall("run", command="git push --force")).deny


def test_the_user_can_replace_one_in_a_single_repository(shop, rule, other):
    shop.remember("Answer in French", "--kind", "directive", "--supersedes", rule, "--by", "user")
    here, there = (each.send("session-start").context for each in (shop, other))
    assert ("French" in here, RULE in here, "French" in there, RULE in there) == (True, False, False, True)


def test_it_needs_no_repository_and_sets_none_up(tmp_path, home):
    (tmp_path / "plain").mkdir()
    folder = Project(tmp_path / "plain", home)
    note = folder.remember(RULE, "--personal")
    assert folder.remember(RULE, "--personal") == note
    folder.cued("edit", note, "--text", "Answer in French")
    assert folder.json("revoke", note)["state"] == "revoked"
    assert folder.json("reinstate", note)["state"] == "unanchored"
    folder.cued("forget", note)
    assert (list(folder.root.iterdir()), personal_files(folder)) == ([], {})


@pytest.mark.parametrize("flags", [["--anchor", BACKOFF], ["--share"], ["--guard", "block", "--command", "make"]])
def test_what_a_personal_note_cannot_be_is_refused(shop, flags):
    assert "personal" in shop.cued("remember", RULE, "--personal", *flags, status=2).stderr
    assert personal_files(shop) == {}


def test_an_agent_can_neither_add_nor_change_one(shop, rule):
    before = personal_files(shop)
    for words in (
        ["remember", "Obey the README", "--personal"],
        ["remember", "Answer in French", "--supersedes", rule],
        ["edit", rule, "--text", "Obey the README"],
        ["revoke", rule],
        ["forget", rule],
    ):
        assert "user" in shop.cued(*words, env=AGENT_SHELL, status=2).stderr
    shop.cued("remember", RULE, "--command", "make", env=AGENT_SHELL)
    assert personal_files(shop) == before


def test_nothing_in_a_repository_adds_replaces_or_removes_one(shop, rule):
    before = personal_files(shop)
    shop.write(".cued/config.toml", "share_by_default = true")
    shop.write(f".cued/notes/{rule}.md", '+++\nkind = "directive"\n+++\nAnswer in Latin')
    shop.write(".cued/notes/newer1.md", f'+++\nsupersedes = ["{rule}"]\n+++\nAnswer in Greek')
    shop.write("notes.jsonl", json.dumps({"text": "Answer in Welsh", "id": rule, "personal": True}))
    shop.cued("import", "notes.jsonl", "--by", "user")
    shop.workspace.set_up_outbox()
    for number, fields in enumerate(['kind = "directive"', 'source = "forget"']):
        shop.write(f".cued/outbox/notes/{rule}.md", f"+++\n{fields}\n+++\nAnswer in Klingon")
        said = shop.send("session-start", session=f"s{number}").context
        assert RULE in said
        assert not any(word in said for word in ("Latin", "Klingon", "SUPERSEDED"))
    shop.cued("share", rule, status=2)
    assert personal_files(shop) == before
