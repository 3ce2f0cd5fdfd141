"""What a release wrote and installed, and programs written against it, go on working."""

import json
import sys
from pathlib import Path

import pytest

from tests.faults.hooks import payloads
from tests.released.record import new_shop
from tests.support.shop import CLAIM

RECORDED = sorted(Path(__file__).parent.glob("*.json"))
# Every name and field that the first release made public.
PROGRAM = """
import time
from cued import Cue, CuedError, Event, Memory, Recalled, Reply, ToolCall

memory = Memory(".", client="python", session="program", agent="")
assert "British English" in memory.prefetch("Hello")
call = ToolCall("read", "id", ("src/retry.py",), 1, None, "", "", "text", None, False)
assert "Retries stop" in memory.before_tool(call).context + memory.after_tool(call)
assert "Never publish" in memory.before_tool(ToolCall("run", command="npm publish")).deny
assert "British English" in memory.compacted()
assert memory.finish("Done") is None
event = Event("session-end", "python", "program", ".", time.time(), "", None, "", False, False, False, False, True)
assert memory.handle(event) == Reply("", "", "", "")
cue = Cue(path="src", symbol="", command="", semantic="", event="read", unless="", not_before="", cooldown="1h")
note = memory.remember("Carts hold prices", kind="gotcha", anchors=["src/cart.py"], cues=[cue], verify="", quote="")
newer = memory.remember("Carts hold prices in cents", supersedes=note)
found = next(each for each in memory.recall("carts hold prices", limit=5) if each.id == newer)
assert found[:5] == Recalled(newer, "Carts hold prices in cents", "finding", "fresh", "agent-claimed", "")[:5]
try:
    memory.remember("Nowhere", anchors=["no/such.py"])
except CuedError:
    print("refused")
"""


@pytest.fixture(params=RECORDED, ids=lambda path: path.stem)
def released(request, tmp_path, monkeypatch):
    folder = tmp_path.resolve()
    text = request.param.read_text(encoding="utf-8").replace("@PYTHON@", sys.executable)
    recorded = json.loads(text.replace("@FOLDER@", str(folder)))
    (folder / "home").mkdir()
    shop = new_shop(folder / "shop", folder / "home")
    shop.workspace.set_up_outbox()
    for name, content in recorded["files"].items():
        if not (folder / name).exists() or name.endswith("exclude"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")
    return shop, recorded


def keys_in(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, prefix)}
    items = value.items() if isinstance(value, dict) else ()
    return {key for name, item in items for key in (prefix + name, *keys_in(item, f"{prefix}{name}."))}


def installed_command(shop, settings):
    hooks = json.loads((shop.root / settings).read_text())["hooks"]
    return hooks["SessionStart"][0]["hooks"][0]["command"]


@pytest.mark.parametrize("words", ["list --all", "task list --all", "prune --archived"])
def test_every_record_opens_as_it_was(released, words):
    shop, recorded = released
    before, now = recorded["printed"][words], {each["id"]: each for each in shop.json(*words.split())}
    assert before
    assert [{key: now[each["id"]][key] for key in each} for each in before] == before


def test_failures_and_answers_open_and_nothing_is_called_damaged(released):
    shop, recorded = released
    facts = ("id", "status", "command", "errors", "approach", "why")
    before, now = recorded["printed"]["failures"], shop.json("failures")
    assert sorted([each[key] for key in facts] for each in now) == sorted([e[key] for key in facts] for e in before)
    checks = shop.json("doctor", status=None)
    assert [each for each in checks if each["level"] == "failed" and each["topic"] in ("notes", "tasks")] == []
    assert any("1 answer could not be saved" in each["message"] for each in checks)


@pytest.mark.parametrize("words", ["check --all", "failures", "resume", "report", "doctor"])
def test_no_json_key_is_gone(released, words):
    shop, recorded = released
    assert keys_in(recorded["printed"][words]) <= keys_in(shop.json(*words.split(), status=None))


def test_its_export_is_imported_and_comes_out_again(released, tmp_path):
    shop, recorded = released
    other = new_shop(tmp_path / "other", shop.home)
    other.cued("import", "-", "--by", "user", stdin=recorded["exported"])
    texts = [
        {json.loads(line)["text"] for line in each.splitlines()}
        for each in (recorded["exported"], other.cued("export").stdout)
    ]
    assert texts[0] == texts[1]


@pytest.mark.parametrize(
    ("client", "settings"),
    [
        ("claude-code", ".claude/settings.local.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini-cli", ".gemini/settings.json"),
    ],
)
def test_its_hook_command_still_delivers_and_init_moves_it_to_the_gate(released, client, settings):
    shop, _ = released
    old = installed_command(shop, settings)
    assert "-m cued.hook" in old
    assert CLAIM in shop.run("sh", "-c", old, stdin=payloads(client, shop.root, "before")["read"]).stdout
    assert any(each["topic"] == client and "cued init" in each["message"] for each in shop.json("doctor", status=None))
    shop.cued("init", "--no-model", "--harness", client)
    new = installed_command(shop, settings)
    assert "gate.py" in new
    assert "cued.hook" not in (shop.root / settings).read_text()
    assert CLAIM in shop.run("sh", "-c", new, stdin=payloads(client, shop.root, "after")["read"]).stdout


def test_its_hermes_plugin_finds_cued_in_its_own_process(released):
    shop, _ = released
    program = "import bridge, json, sys; print(bridge._in_process(json.load(sys.stdin)))"
    path = {"PYTHONPATH": str(shop.home / ".hermes/plugins/cued")}
    assert (
        CLAIM in shop.run(sys.executable, "-c", program, stdin=payloads("hermes", shop.root)["read"], env=path).stdout
    )


def test_a_program_against_its_api(released):
    shop, _ = released
    assert shop.run(sys.executable, "-c", PROGRAM).stdout == "refused\n"
    assert "This note waits in the outbox" in "".join(path.read_text() for path in shop.root.glob(".git/cued/notes/*"))
