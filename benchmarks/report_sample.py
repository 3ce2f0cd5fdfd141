"""A made-up repository with four weeks of scripted sessions, and the picture of its page.

    python -m benchmarks.report_sample [PICTURE]

The sessions go through the real engine. What the agent does is drawn by lot, so the figures show nothing about cued.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from cued.notes.note import Author
from cued.notes.records import from_record
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.events import ToolCall
from tests.support.browser import chromium
from tests.support.project import Project, clean_environment

DAY = 86_400
AREAS = {
    "billing": ("invoices", "proration", "tax", "refunds", "ledger", "currency"),
    "net": ("retry", "client", "webhooks", "signing", "limits"),
    "orders": ("checkout", "cart", "stock", "shipping", "discounts", "returns"),
    "db": ("models", "session", "migrate", "locks"),
}
TASKS = {
    "billing": "Refunds on annual plans are a cent off. Find out why.",
    "net": "Webhooks are sent twice after a timeout. Fix it.",
    "orders": "Let a discount apply to shipping as well.",
    "db": "Add an index for the orders page.",
}
RULES = {
    "net/retry": "def backoff(attempt):\n    if attempt > 3:\n        raise GaveUp(attempt)\n    return 2**attempt\n",
    "billing/tax": "def line_tax(line):\n    return round_half_even(line.cents * line.rate)\n",
    "db/locks": "def hold(order):\n    with advisory(order.id):\n        yield order.reload()\n",
    "orders/stock": "def reserve(item):\n    return item.claim(minutes=15)\n",
}
NOTES = (
    ("gotcha", "net/retry.py::backoff", "Retries stop after 3 attempts, so a webhook can be lost within 14 seconds."),
    ("finding", "billing/tax.py::line_tax", "Tax is rounded for each line, never on the total. Refunds must match."),
    ("finding", "db/locks.py::hold", "The order lock is released on scope exit, not by the caller."),
    ("finding", "orders/stock.py::reserve", "A reservation lapses after 15 minutes, even during payment."),
    ("decision", "billing/ledger.py", "The ledger is append-only. Correct an entry with a reversal."),
    ("directive", "", "Run the tests with `make test`, which starts the database first."),
)
QUESTION = "How long is stock reserved for a customer during payment?"
ANSWER = (
    "Stock is reserved for 15 minutes: `reserve` in src/orders/stock.py claims the item with `minutes=15`. "
    "Nothing extends the reservation while the customer pays."
)


def build(project, days=26):
    lots, first_morning = random.Random(7), (int(time.time()) // DAY - days) * DAY + 9 * 3600
    for area, names in AREAS.items():
        for name in names:
            steps = (f"def {name}_step_{n}(order):\n    return order.apply('{name}', {n})\n" for n in range(240))
            project.write(f"src/{area}/{name}.py", "\n\n".join([RULES.get(f"{area}/{name}", ""), *steps]))
    project.commit()
    project.write(".git/cued/config.toml", 'model = ""\n')
    for at, (kind, anchor, text) in enumerate(NOTES):
        cost = {"cost_calls": 2 + at % 2, "cost_tokens": 640 + 53 * at} if anchor else {}
        record = {"kind": kind, "text": text, "anchors": [f"src/{anchor}"] * bool(anchor), "created": "2026-02-27"}
        remember(open_store(project.workspace), from_record(record | cost), Author("agent" if anchor else "user"))
    for day in range(days):
        if day == days - 3:
            project.replace("src/net/retry.py", "attempt > 3", "attempt > settings.retries")
            project.replace("src/db/locks.py", "def hold(", "def locked(")
        for hour in range(0, 6, 3) if day % 7 < 5 else ():
            area = "net" if day == days - 1 else lots.choice(list(AREAS))
            _session(project, lots, area, first_morning + day * DAY + hour * 3600)
    _ask_twice(project, first_morning + DAY + 6 * 3600)
    project.cued("task", "start", "Send each webhook once", "--next", "add an idempotency key to the client")
    failure = "FAILED tests/test_webhooks.py::test_timeout - AssertionError: sent 2 times"
    last = {"session": f"{first_morning + (days - 1) * DAY + 3 * 3600}", "client": "claude-code"}
    project.read("src/net/retry.py", time=int(last["session"]) + 2900, **last)
    project.shell("pytest tests/test_webhooks.py", 1, failure, time=int(last["session"]) + 3000, **last)


def _session(project, lots, area, start):
    who = {"session": f"{start}", "client": lots.choice(["claude-code", "claude-code", "codex"]), "time": start}
    project.send("session-start", **who)
    project.prompt(TASKS[area], **who)
    for phase in ("", *lots.sample(["subagent-start", "post-compaction"], lots.randint(0, 2))):
        who["agent"] = "explorer" if phase == "subagent-start" else ""
        if phase:
            project.send(phase, **who)
        for _ in range(lots.randint(5, 9)):
            who["time"] += lots.randint(20, 90)
            project.send("post-tool", call=_lookup(project, lots, area), **who)
    for name in lots.sample(AREAS[area][1:], 2):
        with (project.root / f"src/{area}/{name}.py").open("a") as file:
            file.write(f"# {start}\n")
    time.sleep(0.03)  # a file's signature is not trusted until its clock has ticked


def _ask_twice(project, start):
    """The first agent reads for its answer, and the second is given that answer."""
    for hour, paths in enumerate([["src/orders/stock.py"], []]):
        who = {"session": f"question-{hour}", "client": "claude-code"}
        project.prompt(QUESTION, time=start + hour * 3600, **who)
        for path in paths:
            call = ToolCall("read", paths=(path,), output=(project.root / path).read_text())
            project.send("post-tool", call=call, time=start + 10, **who)
        project.send("stop", text=ANSWER, time=start + hour * 3600 + 20, **who)


def _lookup(project, lots, area):
    name = lots.choice(AREAS[area])
    if lots.random() < 0.4:
        query = f"{name}_step_{lots.randrange(240)}" if lots.random() < 0.8 else f"def {name}_"
        files = sorted(project.root.glob("src/*/*.py"))
        hits = [f"{file.name}:{line}" for file in files for line in file.read_text().splitlines() if query in line]
        return ToolCall("search", query=query, output="\n".join(hits[:30]))
    first, path = lots.randrange(12) * 80 + 1, f"src/{area}/{name}.py"
    lines = (project.root / path).read_text().splitlines()[first - 1 : first + 79]
    return ToolCall("read", paths=(path,), first_line=first, last_line=first + 79, output="\n".join(lines))


def main():
    picture = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images/report.png").resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ.update(clean_environment(folder))
        project = Project.create(Path(folder, "sample-shop"), folder)
        build(project)
        page_file = Path(folder, "report.html")
        print(project.cued("report", "--html", page_file).stdout)
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 800})
            page.goto(page_file.as_uri())
            last = page.locator("#delivery").bounding_box()
            clip = {"x": 0, "y": 0, "width": 1200, "height": last["y"] + last["height"] + 24}
            page.screenshot(path=picture, full_page=True, clip=clip)
    print(f"Wrote {picture.name}: {picture.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
