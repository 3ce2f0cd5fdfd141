"""The gate may pass on an event that brings nothing, but never keeps back one that would."""

import json
import random
import shutil
import sys
import time
from pathlib import Path

import pytest

import cued
from cued import clients, engine, quick
from cued.features.tasks.lifecycle import start_task
from cued.features.tasks.task import Update
from cued.notes.note import Author, Cue
from cued.notes.store import open_store
from cued.session import journal
from cued.workspace.events import Reply
from tests.support.shop import BACKOFF, CLAIM, save

GATE = [sys.executable, "-I", "-S", str(Path(cued.__file__).with_name("gate.py")), "claude-code"]
FILES = ("src/retry.py", "src/cart.py", "src/limits.py", "docs/guide.md", "README.md", "web/app.tsx")
COMMANDS = (
    *("ls", "git status --short | head", "pytest -q", "uv run pytest", "cat src/retry.py", "cd src && ls"),
    *(
        "npm publish",
        "n'p'm publish",
        "/usr/bin/tsc --watch",
        "python3.12 tools/gen.py",
        "X=tsc; $X",
        "./deploy.sh now",
    ),
    *(
        "git push --force",
        "sed -i s/a/b/ docs/guide.md",
        "echo x >> src/cart.py",
        "env A=1 make db",
        "bash -c 'make db'",
    ),
)
NOTES = (
    {"anchors": [BACKOFF]},
    {"anchors": ["src/cart.py::total"]},
    {"cues": (Cue(path="*.tsx"),)},
    {"cues": (Cue(path="docs/**", event="pre-edit"),), "guard": "block"},
    {"cues": (Cue(path="src", event="pre-run"),)},
    {"cues": (Cue(command="npm publish"),), "guard": "block"},
    {"cues": (Cue(command="tsc"),)},
    {"cues": (Cue(command="python"),)},
    {"cues": (Cue(command="make db*"),)},
    {"cues": (Cue(command="./deploy.sh"),), "guard": "caution"},
    {"cues": (Cue(event="read"),)},
    {"kind": "directive"},
)


def payload(shop, name, tool="", session="one", **given):
    common = {"hook_event_name": name, "session_id": session, "cwd": str(shop.root)}
    if not tool:
        return common | given
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": "call"}
    if tool == "Read":
        file = {"content": "some “text”\n", "startLine": 2, "numLines": 3, "totalLines": 9}
        call["tool_response"] = {"file": file}
    return common | call


def through_the_gate(sent):
    return quick.is_settled(["claude-code"], json.dumps(sent).encode())


def through_the_engine(shop, sent):
    return Reply.joined([engine.handle(shop.workspace, each) for each in clients.load("claude-code").events(sent, {})])


def under_way(shop):
    time.sleep(0.05)  # a file that has only just changed is never trusted to stay so
    through_the_engine(shop, payload(shop, "SessionStart", source="startup"))
    through_the_engine(shop, payload(shop, "UserPromptSubmit", prompt="go on"))


def last_entry(shop):
    return list(journal.read_entries(journal.session_file(shop.workspace, "one")))[-1]


@pytest.fixture
def site(shop):
    shop.write("src/limits.py", "def cap():\n    return 10\n")
    shop.write(
        "src/cart.py", "from src.limits import cap\n\n\ndef total(prices):\n    return min(sum(prices), cap())\n"
    )
    for path in FILES[3:]:
        shop.write(path, "text\n")
    shop.commit()
    return shop


def steps(shop, chance, is_late):
    """What an agent, and the user beside it, might do next. Yields the payloads that the client sends."""
    path, roll = str(shop.root / chance.choice(FILES)), chance.random()
    if roll < 0.3:
        yield payload(shop, "PostToolUse", "Read", file_path=path)
    elif roll < 0.55:
        yield payload(shop, "PreToolUse", "Edit", file_path=path)
        Path(path).write_text(Path(path).read_text().replace("return ", "return 1 + ") + "\n")
        yield payload(shop, "PostToolUse", "Edit", file_path=path)
    elif roll < 0.82:
        yield payload(shop, "PreToolUse", "Bash", command=(command := chance.choice(COMMANDS)))
        error = chance.choice(["1\nError: no db", "1\nsrc/cart.py:1:1: F401 unused\nFound 1 error.", "127\nnot found"])
        failed = payload(shop, "PostToolUseFailure", "Bash", command=command) | {"error": f"Exit code {error}"}
        yield failed if chance.random() < 0.2 else payload(shop, "PostToolUse", "Bash", command=command)
    elif roll < 0.88:
        yield payload(shop, "UserPromptSubmit", prompt="and next")
    elif roll < 0.9:
        yield payload(shop, "SessionStart", source="compact")
    else:
        passing = [
            lambda: save(shop, f"Note {chance.random()}", **chance.choice(NOTES)),
            lambda: shop.git("checkout", "--quiet", "-B", chance.choice(["one", "two"])),
        ]
        # These keep a feature awake for good, and so leave the gate little to decide.
        lasting = [
            lambda: start_task(shop.workspace, Author("user"), Update(goal="Tidy up", scope=("src",))),
            lambda: shop.write(".git/cued/config.toml", 'risky_commands = ["make db"]'),
            lambda: shop.cued("failures", "--abandoned", "Lists", "--why", "slow", "--path", "README.md"),
        ]
        chance.choice(lasting if is_late else passing)()
        time.sleep(0.03)


@pytest.mark.parametrize("seed", range(6))
def test_a_silent_gate_implies_a_silent_engine(site, seed):
    chance, settled, spoken = random.Random(seed), 0, 0
    for number, fields in enumerate(chance.sample(NOTES, 4)):
        save(site, f"Note {number}", **fields)
    under_way(site)
    session, watches = Path(journal.session_file(site.workspace, "one")), site.root / ".git/cued/cache/watches"
    for sent in (sent for number in range(150) for sent in steps(site, chance, number > 110)):
        before = session.read_bytes()
        if not through_the_gate(sent):
            spoken += through_the_engine(site, sent) != Reply()
            continue
        settled += 1
        at_the_gate = last_entry(site)
        session.write_bytes(before)
        # With no watch, the engine wakes every feature.
        shutil.move(watches, site.root / ".git/watches")
        assert through_the_engine(site, sent) == Reply(), sent
        shutil.rmtree(watches, ignore_errors=True)
        shutil.move(site.root / ".git/watches", watches)
        by_the_engine = last_entry(site)
        for name in ("kind", "action", "activity", "result_tokens", "result_digest", "cwd", "branch", "commit", "root"):
            assert getattr(at_the_gate, name) == getattr(by_the_engine, name), (name, sent)
    assert settled >= 5
    assert spoken >= 2


def test_plain_calls_end_at_the_gate_and_are_recorded(site):
    save(site, CLAIM, anchors=[BACKOFF])
    under_way(site)
    read = payload(site, "PostToolUse", "Read", file_path=str(site.root / "docs/guide.md"))
    assert through_the_gate(read)
    assert last_entry(site).activity.reads == (("docs/guide.md", 2, 4),)
    site.write("docs/new.md", "new\n")
    assert through_the_gate(read)
    assert through_the_gate(payload(site, "PreToolUse", "Bash", command="git status --short | head"))
    edits = [payload(site, name, "Edit", file_path="README.md") for name in ("PreToolUse", "PostToolUse")]
    for sent in edits:  # a turn's first edit is a boundary for the guards
        through_the_engine(site, sent)
    assert all(map(through_the_gate, edits))
    assert not through_the_gate(payload(site, "PostToolUse", "Read", file_path="src/retry.py"))


def test_a_file_that_anchored_code_was_moved_into_passes_the_gate(site):
    save(site, CLAIM, anchors=[BACKOFF])
    under_way(site)
    site.git("mv", "src", "lib")
    read = payload(site, "PostToolUse", "Read", file_path="lib/retry.py")
    assert not through_the_gate(read)
    assert CLAIM in through_the_engine(site, read).context


def test_the_installed_gate_imports_next_to_nothing_for_a_silent_read(site):
    under_way(site)
    sent = json.dumps(payload(site, "PostToolUse", "Read", file_path="README.md"))
    done = site.run(*GATE[:3], "-X", "importtime", *GATE[3:], stdin=sent)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.stdout, last_entry(site).action) == ("", "read")
    assert imported.isdisjoint({"typing", "re", "json", "sqlite3", "site", "enum", "cued.engine"})


def test_a_command_is_settled_without_the_index_only_while_that_is_untouched(site):
    save(site, "The compiler is slow", cues=(Cue(command="tsc"),))
    time.sleep(0.05)
    under_way(site)
    time.sleep(0.05)
    through_the_engine(site, payload(site, "PostToolUse", "Bash", command="ls"))
    sent = payload(site, "PreToolUse", "Bash", command="make db")
    done = site.run(*GATE[:3], "-X", "importtime", *GATE[3:], stdin=json.dumps(sent))
    assert "cued.quick" in done.stderr
    assert "sqlite3" not in done.stderr
    assert not through_the_gate(payload(site, "PreToolUse", "Bash", command="tsc"))
    # An edit in place leaves the folder's mark as it was.
    (file,) = (site.root / ".git/cued/notes").glob("*.md")
    file.write_text(file.read_text().replace("tsc", "make"))
    open_store(site.workspace)
    assert not through_the_gate(sent)


def test_the_installed_gate_hands_over_to_an_engine_that_finds_its_libraries(site):
    save(site, CLAIM, anchors=[BACKOFF])
    under_way(site)
    sent = json.dumps(payload(site, "PostToolUse", "Bash", command="cat src/retry.py | head -20"))
    assert CLAIM in site.run(*GATE, stdin=sent).stdout


@pytest.mark.parametrize("value", ["off", "OFF", "0"])
def test_off_records_and_tells_nothing_but_a_block_guard_holds(site, value):
    save(site, CLAIM, anchors=[BACKOFF])
    save(site, "Never publish", cues=(Cue(command="npm publish"),), guard="block")
    under_way(site)
    before = Path(journal.session_file(site.workspace, "one")).read_bytes()
    sent = [payload(site, "PostToolUse", "Read", file_path=path) for path in ("README.md", "src/retry.py")]
    sent += [payload(site, "PreToolUse", "Bash", command=command) for command in ("ls", "npm publish")]
    printed = [site.run(*GATE, stdin=json.dumps(each), env={"CUED": value}).stdout for each in sent]
    assert printed[:3] == [""] * 3
    assert '"deny"' in printed[3]
    assert Path(journal.session_file(site.workspace, "one")).read_bytes() == before
