import json
import os
import re
import shutil
import sys
import time

import pytest

from cued.features.importing.statements import statements_in
from cued.workspace.text import timestamp
from tests.support.shop import AGENT_SHELL, BACKOFF, CLAIM, stored_bytes

RULES = """\
# CLAUDE.md

## Payments

- `backoff()` in src/retry.py must stay pure.
- Prices are whole cents,
  never floats.

@docs/more.md
"""
ERROR = "FAILED tests/test_retry.py::test_wait - ZeroDivisionError: division by zero"
TOKEN = "ghp_" + "a1B2" * 9


def sessions_folder(shop):
    return shop.home / ".claude" / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(shop.root))


def past_session(shop, hours_ago=0.0):
    """Fails a test, edits, and passes it."""
    messages = [("user", f"Make payment retries wait longer, and always use tabs. My key is {TOKEN}")]
    for number, (tool, arguments, output) in enumerate(
        [
            ("Bash", {"command": "pytest tests/test_retry.py"}, f"Exit code 1\n{ERROR}"),
            ("Edit", {"file_path": str(shop.root / "src/retry.py")}, "Edited"),
            ("Bash", {"command": "pytest tests/test_retry.py"}, "1 passed"),
        ]
    ):
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": not number}
        messages.append(("assistant", [{"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}]))
        messages.append(("user", [result]))
    start = time.time() + 1 - hours_ago * 3600
    common = {"sessionId": "past", "cwd": str(shop.root), "uuid": "u", "parentUuid": None}
    rows = [
        {"type": role, "timestamp": timestamp(start + at), "message": {"role": role, "content": content}} | common
        for at, (role, content) in enumerate(messages)
    ]
    return shop.write(sessions_folder(shop) / "past.jsonl", "\n".join(map(json.dumps, rows)))


def model_that_answers(shop, reply):
    sent = shop.root / "sent.txt"
    script = shop.write("model.py", f"import sys\nopen({str(sent)!r}, 'w').write(sys.stdin.read())\nprint({reply!r})")
    return f"{sys.executable} {script}", sent


def test_passages_keep_their_sub_items_and_code():
    document = "---\nglobs: *.ts\n---\n# Build\n<!-- old\nrule -->\n"
    document += "Run this:\n\n```sh\n# all\n\nmake\n```\n1. One\n   - sub\n2. Two"
    assert statements_in(document) == [
        ("Run this:\n```sh\n# all\n\nmake\n```", "Build", 7, ""),
        ("One\n   - sub", "Build", 14, ""),
        ("Two", "Build", 16, ""),
    ]


def test_an_imported_item_keeps_what_gives_it_its_meaning(shop):
    shop.write(
        "CLAUDE.md",
        """\
        This file provides guidance to agents working in this repository.

        **Never:**
        - commit generated files
        - use npm

        Prices are whole cents.
        - Totals are never rounded

        | File | Purpose |
        |:--|---|
        | `src/cart.py` | Sums the prices |
        | `src/retry.py` | Waits between attempts |
        """,
    )
    assert [(note["text"], note["anchors"]) for note in shop.json("import")["added"]] == [
        ("Never: commit generated files", []),
        ("Never: use npm", []),
        ("Prices are whole cents.", []),
        ("Totals are never rounded", []),
        ("File: `src/cart.py`; Purpose: Sums the prices", ["src/cart.py"]),
        ("File: `src/retry.py`; Purpose: Waits between attempts", ["src/retry.py"]),
    ]


def test_instructions_are_previewed_anchored_and_imported_once(shop):
    shop.write("CLAUDE.md", "\ufeff" + RULES.replace("\n", "\r\n"))
    assert "Would add 2 notes" in shop.cued("import", "--dry-run").stdout
    assert shop.json("list") == []
    added = shop.json("import")["added"]
    assert [(note["text"], note["anchors"]) for note in added] == [
        ("Payments: `backoff()` in src/retry.py must stay pure.", [BACKOFF]),
        ("Payments: Prices are whole cents,\n  never floats.", []),
    ]
    assert shop.json("import")["added"] == []


def test_a_client_hears_of_what_it_already_loads_only_when_that_goes_stale(shop):
    shop.write("CLAUDE.md", RULES)
    shop.cued("import")
    assert "fresh, from CLAUDE.md" in shop.read("src/retry.py", client="codex", session="two")
    assert shop.read("src/retry.py", client="claude-code") == ""
    shop.replace("src/retry.py", "2**", "3**")
    assert "CHANGED since written, from CLAUDE.md" in shop.read("src/retry.py", client="claude-code")


def test_a_second_import_follows_the_file_and_respects_what_was_forgotten(shop):
    shop.write("CLAUDE.md", RULES)
    pure, _ = shop.json("import")["added"]
    shop.cued("forget", pure["id"])
    shop.replace("CLAUDE.md", "whole cents", "decimals")
    shop.cued("import")
    assert [note["text"] for note in shop.json("list")] == ["Payments: Prices are decimals,\n  never floats."]


def test_notes_may_come_as_one_json_array(shop):
    shop.write("notes.json", json.dumps([{"text": CLAIM, "anchors": [BACKOFF]}, {"text": "Carts expire"}], indent=2))
    assert [note["text"] for note in shop.json("import", "notes.json")["added"]] == [CLAIM, "Carts expire"]


def test_a_rules_globs_become_cues(shop):
    shop.write(
        ".cursor/rules/ui.mdc", "---\nglobs: *.{css,tsx}, web/**\nalwaysApply: false\n---\nUse design tokens only."
    )
    shop.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nAnswer in British English.")
    shop.cued("import")
    assert "British" in shop.send("session-start").context
    assert shop.read("src/cart.py") == ""
    assert "design tokens" in shop.read("app/button.tsx")


@pytest.mark.parametrize(("age", "state"), [(-60, "fresh"), (3600, "unchecked")])
def test_a_clients_own_memory_is_not_called_fresh_on_newer_code(shop, age, state):
    folder = sessions_folder(shop) / "memory"
    shop.write(folder / "MEMORY.md", "- [Retries](retries.md) — why three\n")
    file = shop.write(folder / "retries.md", f"---\nname: retries\n---\n{CLAIM}.\n\nSee src/retry.py.")
    os.utime(file, (time.time() - age,) * 2)
    shop.cued("import")
    [note] = shop.json("list")
    assert (note["anchors"], note["state"]) == (["src/retry.py"], state)
    assert shop.json("confirm", note["id"])["state"] == "fresh"
    assert str(shop.home) not in shop.cued("export").stdout


def test_a_past_session_gives_its_failure_fix_and_episode_once(shop):
    shop.write(".cued/config.toml", "episodes = true")
    past_session(shop, hours_ago=2)
    assert "1 failed command and 1 finished task" in shop.cued("import", "--dry-run").stdout
    assert shop.json("failures") == []
    assert [shop.json("import")["episodes"] for _ in range(2)] == [1, 0]
    assert "src/retry.py" in shop.shell("pytest tests/test_retry.py", 1, ERROR)
    assert "UNCHECKED" in shop.prompt("Make payment retries wait longer and always use tabs")
    shop.write(sessions_folder(shop) / "past.jsonl", "")
    assert TOKEN.lower().encode() not in stored_bytes(shop)


def test_a_session_that_the_hooks_saw_is_not_imported_again(shop):
    shop.send("session-start", session="past")
    past_session(shop)
    assert shop.json("import")["sessions"] == 0


def test_distill_states_the_size_and_sends_only_on_request(shop):
    past_session(shop)
    notes = f"note: {CLAIM}\nanchor: {BACKOFF}\nquote: never said\n"
    notes += "note: Use tabs\nquote: always use tabs\nnote: X\nanchor: no.py"
    model, sent = model_that_answers(shop, f"<cued-notes>\n{notes}\n</cued-notes>")
    (bare := shop.home / "bin").mkdir()
    (bare / "git").symlink_to(shutil.which("git"))
    assert "no client was found" in shop.cued("distill", env={"PATH": str(bare)}, status=2).stderr
    assert re.search(r"1 session, about \d+ tokens", shop.cued("distill", "--command", model, status=2).stderr)
    shop.cued("distill", "--command", model, "--yes", env=AGENT_SHELL, status=2)
    assert not sent.exists()
    result = shop.json("distill", "--command", model, "--yes")
    assert ERROR in sent.read_text()
    assert TOKEN not in sent.read_text()
    assert [shop.json("show", note["id"]).get("quote") for note in result["saved"]] == [None, "always use tabs"]
    assert result["for_review"] == 1
    assert shop.json("distill", "--command", model, "--yes")["sessions"] == 0


@pytest.mark.parametrize(("command", "cause"), [("cat", "no <cued-notes>"), ("false", "failed"), ("nope", "no answer")])
def test_a_model_that_gives_no_answer_leaves_the_session_for_later(shop, command, cause):
    past_session(shop)
    assert cause in shop.cued("distill", "--command", command, "--yes", status=2).stderr
    assert shop.json("distill", "--dry-run")["sessions"] == 1
