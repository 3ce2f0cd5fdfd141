import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import cued
from cued import Cue, CuedError, Memory, ToolCall
from tests.support.shop import BACKOFF, CLAIM, save

READ = ToolCall("read", paths=("src/retry.py",))


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """A busy test machine must not turn a verdict into `unchecked`."""
    monkeypatch.setattr("cued.api._SECONDS_PER_EVENT", 60)


def test_the_public_names_are_those_in_the_docs():
    docs = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
    assert cued.__all__ == ["Cue", "CuedError", "Event", "Memory", "Recalled", "Reply", "ToolCall"]
    for name in [*cued.__all__, *(name for name in vars(Memory) if not name.startswith("_"))]:
        assert f"`{name}" in docs
    assert all(getattr(cued, name).__name__ == name for name in cued.__all__)


def test_prefetch_opens_the_session_once_and_again_after_a_compaction(shop):
    memory = Memory(shop.root)
    directive = memory.remember("Answer in British English", kind="directive")
    note = memory.remember(CLAIM, anchors=[BACKOFF])
    assert directive in memory.prefetch("Hello")
    assert memory.prefetch("Hello") == ""
    assert note in memory.prefetch("What calls backoff?")
    window = memory.compacted()
    assert (directive in window, note in window) == (True, True)


def test_reported_tools_bring_notes_guards_and_a_handoff(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    save(shop, "Never push", cues=(Cue(command="git push"),), guard="block")
    memory = Memory(shop.root)
    assert CLAIM in memory.after_tool(READ)
    assert "Never push" in memory.before_tool(ToolCall("run", command="git push")).deny
    shop.replace("src/cart.py", "sum", "max")
    memory.after_tool(ToolCall("edit", paths=("src/cart.py",)))
    memory.finish("Done.")
    assert "src/cart.py" in Memory(shop.root).prefetch("Hello")


def test_recall_gives_the_state_and_remember_refuses_with_a_reason(shop):
    memory = Memory(shop.root / "src")
    note = memory.remember(CLAIM, anchors=["retry.py::backoff"])
    shop.replace("src/retry.py", "2**", "3**")
    [found] = memory.recall("gateway")
    assert found[:5] == (note, CLAIM, "finding", "changed", "agent-claimed")
    assert "CHANGED" in found.line
    with pytest.raises(CuedError, match="backoff"):
        memory.remember(CLAIM, anchors=["retry.py::backof"])


def test_prefetch_never_raises(shop, tmp_path):
    save(shop, "Answer in British English", kind="directive")
    assert "British" in Memory(shop.root).prefetch(None)
    assert Memory(tmp_path / "no\0where").prefetch("Hello") == ""
    shutil.rmtree(shop.root / ".git/cued/cache")
    shop.write(".git/cued/cache", "a file in the way")
    assert Memory(shop.root).prefetch("Hello") == ""
    assert "cache" in next(c["message"] for c in shop.json("doctor", status=1) if c["topic"] == "last error")


def test_a_fresh_clones_shared_notes_need_no_init(shop):
    shop.cued("share", save(shop, "Answer in British English", kind="directive"))
    shutil.rmtree(shop.root / ".git/cued")
    assert "British" in Memory(shop.root).prefetch("Hello")


def test_threads_share_one_ledger_and_leave_no_file_open(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    memory = Memory(shop.root)
    with ThreadPoolExecutor(8) as pool:
        assert sum(" fresh, " in context for context in pool.map(memory.after_tool, [READ] * 16)) == 1
    assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(shop.root))]


def test_the_example_loop_runs(project):
    output = project.run(sys.executable, Path(__file__).parents[1] / "examples" / "agent_loop.py").stdout
    assert output.index("under five lines") < output.index("--- tool") < output.index("locks a card")


def test_one_path_need_not_be_in_a_tuple(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    assert CLAIM in Memory(shop.root).after_tool(ToolCall("read", paths="src/retry.py"))


def test_a_misspelt_folder_is_refused_and_not_created(tmp_path):
    with pytest.raises(CuedError, match="there is no folder"):
        Memory(tmp_path / "shpo").remember(CLAIM)
    assert not (tmp_path / "shpo").exists()
