"""The report on what the engine really journalled."""

import time

from cued.session import journal
from cued.workspace.events import ToolCall
from tests.report.sessions import split


def settle():
    """A file's signature is not trusted until its clock has ticked."""
    time.sleep(0.05)


def test_the_journal_gives_the_split_and_sees_a_change_made_outside_any_session(project):
    project.write("a.py", "x = 1\n")
    settle()
    project.read("a.py")
    project.shell("cat a.py")
    project.send("post-compaction")
    project.read("a.py")
    project.read("a.py", agent="helper")
    project.read("a.py", session="two")
    project.write("a.py", "x = 2\n")
    settle()
    project.read("a.py", session="two")
    for hits in ("a.py:1", "a.py:1", "a.py:2"):
        project.tool(ToolCall("search", query="x", output=hits))
    report = project.json("report")
    assert (report["source"], report["reads"], split(report)) == ("journal", 6, (1, 1, 1, 1))
    assert (report["searches"], report["repeated_searches"]) == (3, 1)


def test_a_damaged_journal_line_is_counted(project):
    project.read("a.py")
    with open(journal.session_file(project.workspace, "one"), "a") as file:
        file.write('{"time": 1, "ki\n\n{"time": "noon", "kind": "stop"}\n{"time": 1, "kind": "stop", "session": []}\n')
    project.read("b.py")
    report = project.json("report")
    assert (report["reads"], report["skipped"]["broken"]) == (2, 3)


def test_delivery_is_counted_as_it_happened(project):
    project.write("a.py", "def f():\n    return 1\n")
    project.write("b.py", "y = 1\n")
    project.commit()
    project.remember("f returns one", "--anchor", "a.py::f")
    idle = project.remember("Nobody reads this file", "--anchor", "b.py")
    project.remember("Never deploy by hand", "--command", "deploy", "--guard", "block", "--by", "user")
    told = [project.read("a.py"), project.read("a.py")]
    project.replace("a.py", "1", "2")
    told += [project.read("a.py"), project.shell("cued recall one")]
    told.append(project.send("pre-tool", call=ToolCall("run", command="deploy")).deny)
    delivery = project.json("report")["delivery"]
    expected = {"hooks": 6, "notes_delivered": 2, "caveats": 1, "suppressed_by_reason": {"seen": 1}, "guards": 1}
    expected |= {"voluntary_calls": 1, "calls_by_command": {"recall": 1}, "never_fired": [idle]}
    assert {name: delivery[name] for name in expected} == expected
    assert delivery["tokens_injected"] == sum(-(-len(text.encode()) // 4) for text in told)
    assert idle in project.cued("report").stdout


def test_asks_and_answers_are_counted(project):
    project.write(".git/cued/config.toml", "capture_after = 12")
    project.write("a.py", "x = 1\n")
    for number in range(12):
        project.read("a.py", number * 10 + 1, number * 10 + 9, attended=True)
    assert project.send("stop", attended=True).ask
    project.send("stop", attended=True, continued=True, text="<cued-notes>\nnone\n</cued-notes>")
    delivery = project.json("report")["delivery"]
    assert (delivery["asks"], delivery["answers"], delivery["notes_delivered"]) == (1, 1, 0)


def test_a_holdout_finds_the_work_that_a_note_spares(project):
    project.write("a.py", "x = 1\n")
    project.remember("The answer is in a.py", "--anchor", "a.py")
    project.remember("Use tabs", "--kind", "directive")
    project.read("a.py", session="before the holdout")
    project.write(".git/cued/config.toml", "holdout = 0.5\n")
    for number in range(24):
        session = f"session-{number * 7919}"
        assert "Use tabs" in project.send("session-start", session=session).context
        was_told = "The answer" in project.read("a.py", session=session)
        for step in range(number % 2 + (0 if was_told else 4)):
            project.read(f"{number}-{step}.py", session=session)
    report = project.json("report")
    holdout, lookups = report["holdout"], report["holdout"]["measures"]["lookups"]
    assert holdout["held_out"] == report["delivery"]["suppressed_by_reason"]["holdout"]
    assert holdout["with_notes"] + holdout["held_out"] <= 24
    assert lookups["low"] < -4 < lookups["high"] < 0
    text = project.cued("report", "--html", "page.html").stdout
    assert "withheld in 50% of sessions" in text
    for shown in (text, (project.root / "page.html").read_text()):
        assert f"{lookups['low']:+.1f} to {lookups['high']:+.1f}" in shown
