"""A session that leaves a word in every kind of record, and ways to look at what is stored."""

import shlex
from pathlib import Path

from cued.features.tasks.lifecycle import start_task
from cued.features.tasks.task import Update
from cued.features.upkeep.holdings import HOLDINGS
from cued.notes.note import CONCLUSION, Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.events import PlanStep, ToolCall


def busy_session(shop, session, word):
    author, here, quoted = Author("agent", "test", session), {"session": session}, shlex.quote(word)
    shop.send("session-start", **here)
    shop.prompt(f"Find out why {word} is retried so often, and fix it", **here)
    shop.read("src/retry.py", **here)
    shop.shell(f"grep -rn {quoted} src", 1, **here)
    shop.tool(ToolCall("other", plan=(PlanStep(f"Look at {word}"),)), **here)
    shop.tool(ToolCall("delegate", query=f"Explore {word}"), **here)
    shop.shell(f"pytest -k {quoted}", 1, f"ValueError: no such host {word}", **here)
    shop.shell(f"pip install {quoted}", **here)
    remember(open_store(shop.workspace), Note(f"The gateway is called {word}"), author)
    answer = Note(f"{word} is retried three times.", kind=CONCLUSION, question=f"Why is {word} retried?")
    remember(open_store(shop.workspace), answer, author)
    start_task(shop.workspace, author, Update(f"Ship {word}"))
    shop.send("stop", text=f"Still to do:\n1. Rename {word}\nShall I go ahead?", **here)


def files_of(shop, *kinds):
    holdings = [holding for holding in HOLDINGS if holding.what in kinds]
    return {file.path: Path(file.path).read_bytes() for holding in holdings for file in holding.files(shop.workspace)}


def records_of(shop):
    return files_of(shop, *(each.what for each in HOLDINGS if each.form in ("note", "json") and not each.is_log))
