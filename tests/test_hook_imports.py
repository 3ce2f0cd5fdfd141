import json
import shutil
import subprocess
import sys
from pathlib import Path

import cued
from cued.workspace.events import ToolCall
from tests.support.shop import BACKOFF, CLAIM, save

GATE = str(Path(cued.__file__).with_name("gate.py"))
HEAVY = {"dataclasses", "hashlib", "numpy", "pathlib", "rich", "subprocess", "tomllib", "tree_sitter", "typer"}
HEAVY |= {"datetime", "json", "sqlite3", "typing"}


def hook(shop, name, **fields):
    """What it printed, and what it imported."""
    payload = json.dumps({"hook_event_name": name, "session_id": "one", "cwd": str(shop.root)} | fields)
    done = shop.run(sys.executable, "-I", "-S", "-X", "importtime", GATE, "claude-code", stdin=payload)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cued.engine" in imported
    return done.stdout, imported


def under_way(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.cued("doctor", status=None)
    shop.send("session-start")


def test_delivering_a_note_on_a_read_imports_nothing_heavy(shop):
    under_way(shop)
    printed, imported = hook(shop, "PostToolUse", tool_name="Read", tool_input={"file_path": "src/retry.py"})
    assert CLAIM in printed
    assert not imported & {*HEAVY, "re", "site", "tree_sitter._binding"}


def test_a_plain_command_imports_nothing_heavy(shop):
    under_way(shop)
    printed, imported = hook(shop, "PostToolUse", tool_name="Bash", tool_input={"command": "git status"})
    assert not printed
    assert not imported & {*HEAVY, "cued.notes.judged", "cued.recall.render"}


def test_judging_an_edit_imports_nothing_heavy(shop):
    under_way(shop)
    shop.replace("src/retry.py", "2**", "3**")
    printed, imported = hook(shop, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/retry.py"})
    assert CLAIM in printed
    assert not imported & HEAVY


def test_a_prompt_with_no_topic_imports_nothing_heavy(shop):
    under_way(shop)
    hook(shop, "UserPromptSubmit", prompt="go on")
    printed, imported = hook(shop, "UserPromptSubmit", prompt="yes, go ahead")
    assert not printed
    assert not imported & {*HEAVY, "re", "pickle", "tree_sitter._binding", "cued.shell.programs"}


def test_a_prompt_that_is_matched_by_meaning_imports_nothing_heavy(shop, model):
    under_way(shop)
    printed, imported = hook(shop, "UserPromptSubmit", prompt="Why do we give up on a payment after three tries?")
    assert CLAIM in printed
    assert "cued.recall.meaning" in imported
    assert not imported & {*HEAVY, "onnxruntime", "tokenizers"}


def test_a_session_start_imports_nothing_heavy(shop):
    under_way(shop)
    printed, imported = hook(shop, "SessionStart", source="startup", session_id="two")
    assert not printed
    assert not imported & {*HEAVY, "pickle", "re", "cued.workspace.redaction"}


def test_the_working_set_after_a_compaction_imports_nothing_heavy(shop):
    under_way(shop)
    hook(shop, "UserPromptSubmit", prompt="go on")
    shop.replace("src/cart.py", "sum(prices)", "sum(prices, 1)")
    hook(shop, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/cart.py"})
    printed, imported = hook(shop, "SessionStart", source="compact")
    assert "src/cart.py (edited)" in printed
    assert not imported & {*HEAVY, "pickle"}


def test_keeping_a_conclusion_imports_no_more_than_it_must(shop):
    under_way(shop)
    shop.prompt("How often is a declined payment retried?")
    shop.send("post-tool", call=ToolCall("read", paths=("src/retry.py",), output="x" * 40_000))
    answer = "`backoff` in src/retry.py gives up at `LIMIT`, and until then it doubles the wait with each attempt."
    _, imported = hook(shop, "Stop", last_assistant_message=answer)
    assert list(shop.root.glob(".git/cued/conclusions/*.md"))
    assert not imported & {*HEAVY, "difflib", "pickle", "random"} - {"datetime", "typing"}
    _, imported = hook(shop, "UserPromptSubmit", prompt="How long do we wait before a payment is retried?")
    assert "tomllib" not in imported


def test_the_finders_give_what_python_would(tmp_path):
    code = """if True:
        import sys
        from importlib.machinery import PathFinder
        sys.path.append(sys.argv[1])
        import cued.finders
        cued.finders.install()
        import cued.workspace.errors
        for module, parent in ((cued.workspace, cued), (cued.workspace.errors, cued.workspace)):
            assert module.__spec__ == PathFinder.find_spec(module.__name__, parent.__path__)
        assert "site" not in sys.modules
        assert PathFinder.find_spec("yaml")
        assert not PathFinder.find_spec("no_such_module")
        import rich
    """
    # Alone in its folder, as in an editable install, so that every library needs `site`.
    shutil.copytree(Path(cued.__file__).parent, tmp_path / "cued", ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-I", "-S", "-c", code, tmp_path], check=True)
