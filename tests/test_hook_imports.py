import json
import sys

from tests.support.shop import BACKOFF, CLAIM, save

HEAVY = {"dataclasses", "hashlib", "numpy", "pathlib", "rich", "subprocess", "tomllib", "tree_sitter", "typer"}


def test_delivering_a_note_on_a_read_imports_nothing_heavy(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.cued("doctor", status=None)
    shop.send("session-start")
    call = {"tool_name": "Read", "tool_input": {"file_path": "src/retry.py"}}
    payload = json.dumps({"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(shop.root)} | call)
    done = shop.run(sys.executable, "-X", "importtime", "-E", "-P", "-m", "cued.hook", "claude-code", stdin=payload)
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    assert CLAIM in done.stdout
    assert HEAVY.isdisjoint(imported[imported.index("cued") :])
