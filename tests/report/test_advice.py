"""The report's first screen."""

import shlex
import time

import pytest

from cued.workspace.events import ToolCall
from tests.report.sessions import Transcript, later, report_on

QUESTION = "Why are webhooks retried after a timeout?"


def explore(project, session, question, path="a.py"):
    time.sleep(0.05)  # a file's signature is not trusted until its clock has ticked
    project.prompt(question, session=session)
    project.tool(ToolCall("read", paths=(path,), output="word" * 1000), session=session)
    project.send("stop", session=session)


def test_a_question_in_other_words_is_the_same_if_it_leads_to_the_same_files(tmp_path):
    one = Transcript().prompt(QUESTION).read("a.py").read("b.py")
    two = later().prompt("Explain the webhook retries on timeouts").read("a.py").read("c.py")
    report = report_on(tmp_path, one, two)
    assert report["repeated_questions"] == [
        {
            "question": "Explain the webhook retries on timeouts",
            "sessions": 2,
            "tokens": report["repeated_tokens"],
            "files": ["a.py"],
            "notes": [],
        }
    ]


@pytest.mark.parametrize(
    "second",
    [
        later().prompt("How is sales tax rounded?").read("a.py"),
        later().prompt(QUESTION).read("other.py"),
        later().prompt(QUESTION).read("a.py").edit("a.py"),
        later().prompt(QUESTION).read("a.py", 1, 3),
        later().prompt(QUESTION).read("a.py", 101, 200),
        later("one").prompt(QUESTION).read("a.py"),
    ],
    ids=["other words", "other files", "a task", "a glance", "other lines", "one session"],
)
def test_what_is_not_the_same_exploration_is_not_reported(tmp_path, second):
    first = Transcript().prompt(QUESTION).read("a.py")
    if second.name == first.name:
        second.rows = first.rows + second.rows
    assert report_on(tmp_path, first, second)["repeated_questions"] == []


def test_a_delegated_question_counts(project):
    for session in ("one", "two"):
        project.send("pre-tool", call=ToolCall("delegate", query=QUESTION), session=session)
        project.send("subagent-start", session=session, agent="helper")
        project.tool(ToolCall("read", paths=("a.py",), output="word" * 1000), session=session, agent="helper")
    assert [each["question"] for each in project.json("report")["repeated_questions"]] == [QUESTION]


def test_the_text_opens_with_the_question_and_a_command_that_works(project):
    project.write("it's here.py", "x = 1\n")
    for session in ("one", "two", "three"):
        explore(project, session, QUESTION, "it's here.py")
    heading, finding, action = project.cued("report").stdout.split("\n")[:3]
    assert heading == "What to do"
    assert f"“{QUESTION}” was explored in 3 sessions, which read 2,000 tokens" in finding
    project.cued(*shlex.split(action.split("`")[1])[1:])
    assert project.json("report")["notes"] == {"fresh": 1}


def test_before_init_the_advice_is_to_set_up(project, tmp_path):
    (project.root / ".git/cued").rmdir()
    paths = [each.prompt(QUESTION).read("a.py").save(tmp_path) for each in (Transcript(), later())]
    assert ["`cued init`" in each["action"] for each in project.json("report", *paths)["advice"]] == [True]


def test_a_file_that_many_questions_lead_to_is_named_until_it_has_a_note(project):
    project.write("a.py", "x = 1\n")
    for number, question in enumerate(["sales tax", "lock order", "cache size", "retry limit"]):
        explore(project, f"s{number}", question)
    assert "a.py was read again unchanged 3 times" in project.json("report")["advice"][0]["finding"]
    project.remember("x is one", "--anchor", "a.py")
    assert project.cued("report").stdout.startswith("Nothing needs your attention.")


def test_a_costly_note_that_no_answer_uses_is_named_but_never_a_rule(project):
    project.write("a.py", "x = 1\n")
    costly = project.remember("A long story. " * 60, "--anchor", "a.py")
    project.remember("Always follow this rule. " * 50, "--kind", "directive")
    for number in range(10):
        project.send("session-start", session=f"s{number}")
        project.read("a.py", session=f"s{number}")
    first, second = project.json("report")["advice"]
    assert (f"cued forget {costly}" in first["action"], "holdout" in second["action"]) == (True, True)


def test_the_counts_are_those_of_status_and_list(project):
    project.write("a.py", "def f():\n    return 1\n")
    project.remember("f returns one", "--anchor", "a.py::f")
    project.remember("Releases are cut on Tuesdays")
    project.cued("revoke", project.remember("The sky is green"), "--reason", "wrong")
    project.replace("a.py", "1", "2")
    report = project.json("report")
    assert report["notes"] == project.json()["notes"] == {"changed": 1, "unanchored": 1, "revoked": 1}
    assert "The code behind 1 note has changed" in report["advice"][0]["finding"]
