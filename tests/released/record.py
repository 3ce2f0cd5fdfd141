"""Records what a release writes: `python -m tests.released.record PYTHON_OF_THAT_RELEASE NAME.json`.

The result holds a store with every kind of record, each client's settings, and the JSON that its commands printed.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.support.project import Project
from tests.support.shop import BACKOFF, CLAIM, RETRY

COMMANDS = (
    "list --all",
    "check --all",
    "task list --all",
    "failures",
    "resume",
    "report",
    "prune --archived",
    "doctor",
)
_DATES = {"GIT_AUTHOR_DATE": "2026-01-01T00:00Z", "GIT_COMMITTER_DATE": "2026-01-01T00:00Z"}
_SESSION = """
import time
from cued import Event, Memory, ToolCall

memory = Memory(session="earlier")
memory.prefetch("Make the total of a cart count each price once")
memory.after_tool(ToolCall("search", query="jitter", output="a.py:1:\\nb.py:1:\\nc.py:1:\\nsrc/retry.py:10:def jitter"))
for _ in range(12):
    memory.after_tool(ToolCall("read", paths=("src/retry.py",)))
memory.after_tool(ToolCall("run", command="pytest", exit_code=1, output="FAILED tests/test_cart.py::test_total"))
memory.after_tool(ToolCall("run", command="ruff check", exit_code=1, output="src/cart.py:1:1: F401 unused"))
memory.after_tool(ToolCall("edit", paths=("src/cart.py",)))
memory.after_tool(ToolCall("run", command="pytest", exit_code=0, output="3 passed"))
memory.finish("<cued-notes>\\nnote: Totals are in cents\\nanchor: src/cart.py::total\\n"
    "note: Prices come from a file that is not here\\nanchor: src/gone.py\\n</cued-notes>")
"""
_SANDBOXED = """
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.paths import Workspace, find_workspace

class Sandboxed(Workspace):
    is_sandboxed = True

remember(open_store(Sandboxed(*find_workspace("."))), Note("This note waits in the outbox"), Author())
"""


def new_shop(folder, home):
    """The same commit on every machine."""
    shop = Project.create(folder, home)
    shop.write("src/retry.py", RETRY)
    shop.write("src/cart.py", "def total(prices):\n    return sum(prices)\n")
    shop.git("add", "--all")
    shop.run("git", "commit", "--quiet", "--message", "Start", env=_DATES)
    return shop


def record(python, folder):
    (home := folder / "home").mkdir()
    shop = new_shop(folder / "shop", home)

    def cued(*words, status=0):
        return json.loads(shop.run(python, "-m", "cued", *words, "--json", status=status).stdout)

    def remember(text, *flags, by="user"):
        return cued("remember", text, *flags, "--by", by)["id"]

    clients = ("claude-code", "codex", "gemini-cli", "opencode", "hermes")
    cued("init", "--no-model", *(word for client in clients for word in ("--harness", client)))
    remember(CLAIM, "--anchor", BACKOFF, "--verify", "pytest")
    remember("Answer in British English", "--kind", "directive")
    remember("Never publish from a laptop", "--command", "npm publish", "--guard", "block")
    remember("Jitter adds a tenth", "--anchor", "src/retry.py::jitter", "--share")
    guard = remember("Never drop the database", "--command", "dropdb", "--guard", "block", by="agent")
    cued("approve", guard, "--yes")
    cued("revoke", remember("Deploys are on Fridays"), "--reason", "not any more", "--by", "user")
    remember("The limit is a constant", "--supersedes", remember("The limit is a setting", by="agent"), by="agent")
    cued("prune", "--apply")
    cued("forget", remember("A note to forget"), "--by", "user")
    cued("task", "close", cued("task", "start", "Rename the cart", "--by", "user")["id"])
    cued("task", "start", "Retry less often", "--next", "Raise the limit", "--share", "--by", "user")
    cued("failures", "--abandoned", "Caching totals", "--why", "prices change", "--path", "src/cart.py")
    shop.run(python, "-c", _SESSION)
    shop.run(python, "-c", _SANDBOXED)
    shop.write(".git/cued/config.toml", "trail_limit = 100\ncapture_after = 20\n")
    printed = {words: cued(*words.split(), status=None) for words in COMMANDS}
    exported = shop.run(python, "-m", "cued", "export").stdout
    shutil.rmtree(shop.root / ".git/cued/cache")
    files = {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*"))
        if path.is_file() and ("/.git/" not in str(path) or "/.git/cued/" in str(path) or path.name == "exclude")
    }
    text = json.dumps({"files": files, "printed": printed, "exported": exported}, indent=1, ensure_ascii=False)
    return text.replace(str(python), "@PYTHON@").replace(str(folder), "@FOLDER@") + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Path(sys.argv[2]).write_text(record(Path(sys.argv[1]), Path(scratch).resolve()), encoding="utf-8")
