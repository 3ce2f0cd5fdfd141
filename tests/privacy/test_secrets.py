"""What never reaches the store, searched as raw bytes."""

import json
import random
import string

import pytest

from benchmarks.secrets.cases import load
from benchmarks.secrets.leaks import reaches_store
from cued.features.search import answers
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.events import ToolCall
from tests.privacy.support import busy_session, files_of
from tests.support.shop import CLAIM, save, stored_bytes

WORD = "quuxblattzork"
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
COMMANDS = [
    "docker login -u ci -p {}",
    "export STRIPE_KEY={}; ./deploy",
    "aws configure set aws_secret_access_key {}",
    "git clone https://{}@host/a.git",
    "sshpass -p '{} and more' ssh host",
    "deploy --client-secret {}",
    "podman login -p{} -u ci registry.example.com",
    "env SENTRY_AUTH_TOKEN={} make release",
    "curl -u 'ci:{}' https://host/a",
    "acme-sync login ann '{}'",
    "mysql -uroot -p{} < dump.sql",
    "echo {} | docker login -u ci --password-stdin",
    "cat > a.ini <<'EOF'\nanything = {}\nEOF\npytest",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_failed_commands_secret_is_not_stored_or_repeated_even_where_its_error_echoes_it(shop, command):
    echo = "" if "<<" in command else f"{WORD} and more"
    shop.prompt("Deploy the shop to staging")
    shop.shell(command.format(WORD), 1, f"Error: {echo} was refused")
    shop.send("stop")
    assert WORD not in shop.send("session-start", session="two").context
    assert command[:3].encode() in stored_bytes(shop)
    assert WORD.encode() not in stored_bytes(shop)


@pytest.mark.parametrize("place", ["prompt", "output", "answer", "file"])
def test_a_sample_of_the_labelled_set_reaches_no_file(place, tmp_path):
    cases = [case for case in load("tuning") if case.place == place][:4]
    assert [case.template for case in cases if reaches_store(case, tmp_path / "shop")] == []


@pytest.mark.parametrize("place", ["command", "prompt", "output", "answer", "file"])
def test_the_search_for_leaks_finds_a_word_that_is_no_secret(place, tmp_path):
    text = f"deploy: error in {WORD}"
    assert reaches_store(load("tuning")[0]._replace(place=place, path="a.md", text=text, parts=(WORD,)), tmp_path / "a")


@pytest.mark.parametrize(
    "prompt",
    ["Fix <private>{0}</private> it", "Fix <PRIVATE>\n{0}\n</Private> and <private>{0}</private>", "Fix <private>{0}"],
)
def test_what_a_prompt_marks_as_private_is_never_stored(shop, prompt):
    save(shop, CLAIM)
    shop.prompt(f"Why do retries stop after 3 attempts? {prompt.format(WORD)}")
    shop.read("src/retry.py")
    shop.shell(f"ssh {WORD}.example.com make test", 1, f"Error: cannot reach {WORD.title()}")
    shop.prompt("Go on")
    shop.send("stop", text=f"Still to do:\n1. Mend the tests on {WORD}\nShall I go ahead?")
    assert b"[private]" in stored_bytes(shop)
    assert WORD.encode() not in stored_bytes(shop)


def test_a_path_that_is_ignored_is_never_read_copied_or_indexed(shop):
    shop.write("clients/acme.py", f"def {WORD}():\n    return '{WORD}'\n" * 400)
    shop.write("clients/AGENTS.md", f"- Always bill {WORD} monthly, and never send the invoice by post.\n")
    shop.write("src/hr.py", f"{WORD} = 1\n")
    shop.write(".cued/config.toml", 'ignored_paths = ["src/hr.py"]\n')
    shop.commit()
    (shop.home / ".config/cued").mkdir(parents=True, exist_ok=True)
    (shop.home / ".config/cued/config.toml").write_text('ignored_paths = ["Clients/"]\n')
    shop.write(".git/cued/config.toml", "ignored_paths = []\n")
    assert "ignored_paths" in shop.cued("remember", "Acme pays late", "--anchor", "clients/acme.py", status=2).stderr
    shop.prompt("How is the Acme client billed, and where is that decided?")
    shop.send("post-tool", call=ToolCall("read", paths=("clients/acme.py",), output="x = 1\n" * 9000))
    shop.shell("python -m json.tool < clients/acme.py", 1, "Error: not JSON")
    shop.send("stop", text=f"`{WORD}` in clients/acme.py decides how the client is billed.\n" * 3 + "All done.")
    shop.send("post-compaction")
    shop.cued("import", "--yes")
    store = open_store(shop.workspace)
    assert "acme.py" not in answers.search(store, load_config(shop.workspace), WORD).text
    assert WORD.encode() not in stored_bytes(shop)


def test_a_session_that_is_off_is_neither_recorded_nor_told_anything(shop, monkeypatch):
    note = save(shop, CLAIM, anchors=["src/retry.py"], kind="directive")
    shop.cued("remember", "Never drop it", "--command", "dropdb", "--guard", "block", "--by", "user")
    shop.write("notes.jsonl", json.dumps({"text": WORD}))
    kinds = ("note", "set-aside note", "task", "failure", "journal", "ledger", "unfinished event", "check result")
    before, off = files_of(shop, *kinds), {"CUED": "off", "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "one"}
    base = {"session_id": "one", "cwd": str(shop.root)}
    for payload in (
        {"hook_event_name": "SessionStart", "source": "startup"},
        {"hook_event_name": "UserPromptSubmit", "prompt": f"Always say {WORD} about the retries"},
        {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/retry.py"}},
        {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": f"make {WORD}"}},
        {"hook_event_name": "Stop", "last_assistant_message": WORD},
    ):
        assert shop.hook("claude-code", base | payload, env=off) == {}
    dropping = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": f"dropdb {WORD}"}}
    assert shop.hook("claude-code", base | dropping, env=off)["hookSpecificOutput"]["permissionDecision"] == "deny"
    for command in (
        ["remember", WORD],
        ["edit", note, "--text", WORD],
        ["import", "notes.jsonl"],
        ["task", "start", WORD],
        ["failures", "--abandoned", WORD, "--why", "It hangs", "--path", "src"],
    ):
        assert "CUED=off" in shop.cued(*command, env=off, status=2).stderr
    for command in (["recall", WORD], ["search", WORD], ["resume"], ["guard", "--command", f"make {WORD}"]):
        shop.cued(*command, env=off, status=None)
    assert files_of(shop, *kinds) == before
    assert WORD.encode() not in stored_bytes(shop)


def test_doctor_scrubs_what_an_earlier_release_stored_and_damages_nothing(shop):
    busy_session(shop, "one", "PLACEHOLDER")
    shop.cued("task", "share", "--by", "user")
    guard = shop.remember("Never log in", "--command", "login PLACEHOLDER", "--guard", "block", "--by", "user")
    guess = save(shop, "The fixture is called OTHERHOLDER")
    for folder in (".git/cued", ".cued"):
        for file in (shop.root / folder).rglob("*.*"):
            if file.suffix in (".md", ".json", ".jsonl") and "cache" not in file.parts:
                file.write_text(file.read_text().replace("PLACEHOLDER", TOKEN).replace("OTHERHOLDER", TOKEN[:3:-1]))
    old = {"time": 1, "kind": "post-tool", "session": "old", "text": f"echo {WORD} | docker login"}
    words = ["echo", WORD]
    old["activity"] = {"invocations": [[words, words, ".", "failed", "", False]]}
    shop.write(".git/cued/journal/old.jsonl", f'{json.dumps(old)}\n{{"text": "sshpass -p {WORD}')
    shop.write(".git/cued/cache/sessions-0123abcd.db", WORD)
    shop.commit()
    counts = [len(shop.json(*command)) for command in (["list"], ["failures"], ["task", "list"])]
    said = [check["message"] for check in shop.json("doctor", status=None) if check["topic"] == "secrets"]
    assert "scrubbed what looked like secrets" in said[0]
    assert sorted(message.split(" may")[0] for message in said[1:] if message.startswith("note")) == sorted(
        [f"note {guard}", f"note {guess}"]
    )
    assert any(message.startswith("task") for message in said[1:])
    assert shop.git("status", "--porcelain") == ""
    assert counts == [len(shop.json(*command)) for command in (["list"], ["failures"], ["task", "list"])]
    assert WORD.encode() not in stored_bytes(shop)
    scrubbed = files_of(shop, "journal", "failure", "change log", "conclusion")
    assert TOKEN.encode() not in b"".join(scrubbed.values())
    assert not any("scrubbed what" in check["message"] for check in shop.json("doctor", status=None))
