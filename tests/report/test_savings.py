"""What counts as evidence of a saving, and how much is credited."""

import random
from collections import Counter

import pytest

from cued.code.anchors import Anchor
from cued.features.report.measure import measure_journal
from cued.features.report.sources import Observation
from cued.notes.judged import judge_all
from cued.notes.note import Author, Note
from cued.notes.records import from_record
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.session.journal import Delivery, Entry
from cued.workspace.activity import Activity, Read
from cued.workspace.events import ToolCall
from tests.conclusions.support import RETRY, SIMILAR, investigate

ANSWER = "It gives up after three tries; see retry.py."


@pytest.fixture
def notes(project):
    """Two notes that the session `author` wrote on one discovery."""
    project.write("src/retry.py", "def backoff():\n    return 3\n\n\ndef max_tries():\n    return 3\n")
    store = open_store(project.workspace)
    for name, cost in (("backoff", 5000), ("max_tries", 3000)):
        note = Note(f"About {name}", anchors=(Anchor(f"src/retry.py::{name}"),), cost_calls=7, cost_tokens=cost)
        remember(store, note, Author("agent", "test", "author"))
    return judge_all(store, store.all())


def read(session, path, tokens, agent=""):
    return Entry(0, "post-tool", "", session, agent, activity=Activity(reads=(Read(path),)), result_tokens=tokens)


def turn(notes, session, *work, question="Why are webhooks lost?", answer=ANSWER, state="fresh"):
    sent = tuple(Delivery(each.stored.note.id, state, "", 50) for each in notes)
    asked = Entry(0, "prompt", "", session, text=question, deliveries=sent, injected_tokens=100)
    return [asked, *work, *([Entry(0, "stop", "", session, text=answer)] if answer else [])]


def report_of(notes, entries):
    return measure_journal(map(Observation, entries), Counter(), notes, 0).as_json()


def saved(notes, *entries, spent=20_000):
    history = [read("author", f"{number}.py", spent // 10) for number in range(10)]
    return report_of(notes, [*history, *entries])["delivery"]["estimated_work_avoided"]


@pytest.mark.parametrize("answer", [ANSWER, "See `src/retry.py:2`.", "`backoff` gives up.", "max_tries is 3."])
def test_an_answer_from_a_note_saves_its_discovery_less_what_was_read_anyway(notes, answer):
    saving = saved(notes, *turn(notes, "two", read("two", "other.py", 400), answer=answer))
    tokens = 2600 if "max_tries" in answer else 4600
    assert saving == {"discoveries": 1, "calls": 6, "tokens": tokens, "net_tokens": tokens - 100}


@pytest.mark.parametrize(
    ("session", "work", "options"),
    [
        ("two", [], {"answer": "It is a matter of backoff; see my_retry.py."}),
        ("two", [], {"answer": ""}),
        ("two", [], {"question": "What does retry.py do?"}),
        ("two", [], {"state": "changed"}),
        ("two", [read("two", "src/retry.py", 10)], {}),
        ("two", [read("two", "src/retry.py", 10, agent="helper")], {}),
        ("two", [read("two", "tests/retry.py", 10)], {}),
        ("two", [read("two", "other.py", 6000)], {}),
        ("author", [], {}),
    ],
    ids=["ignored", "interrupted", "asked", "doubtful", "read", "delegated", "namesake", "dearer", "own"],
)
def test_a_delivery_with_no_evidence_saves_nothing(notes, session, work, options):
    assert saved(notes, *turn(notes, session, *work, **options))["tokens"] == 0


def test_a_file_from_an_earlier_turn_is_no_evidence_until_a_compaction(notes):
    earlier = read("two", "src/retry.py", 10)
    assert saved(notes, earlier, *turn(notes, "two"))["tokens"] == 0
    assert saved(notes, earlier, Entry(0, "post-compaction", "", "two"), *turn(notes, "two"))["tokens"] == 5000


def test_a_subagents_report_is_evidence_too(notes):
    start, stop = (each._replace(agent="helper") for each in turn(notes, "two"))
    assert saved(notes, start._replace(kind="subagent-start"), stop._replace(kind="subagent-stop"))["tokens"] == 5000


def test_a_discovery_is_never_credited_with_more_than_its_session_spent(notes):
    entries = [entry for session in "abcde" for entry in turn(notes, session)]
    assert saved(notes, *entries, read("other", "big.py", 50_000), spent=6000)["tokens"] == 6000


def test_no_history_saves_more_than_it_spent(notes):
    lots, savings = random.Random(1), []
    for _ in range(100):
        entries = []
        for session in lots.choices(["author", "a", "b", "c"], k=6):
            work = [read(session, f"{lots.random()}.py", lots.randrange(900)) for _ in range(lots.randrange(3))]
            entries += turn(lots.sample(notes, lots.randrange(3)), session, *work)
        report = report_of(notes, entries)
        savings.append(report["delivery"]["estimated_work_avoided"])
        assert 0 <= savings[-1]["tokens"] <= report["tokens"]
        assert savings[-1]["calls"] <= report["reads"]
    assert sum(saving["tokens"] > 0 for saving in savings) > 50


def test_the_engines_own_journal_holds_the_evidence(project):
    project.write("retry.py", "def backoff():\n    return 3\n")
    project.tool(ToolCall("read", paths=("retry.py",), output="word" * 2000), session="author")
    record = {"text": "Three tries.", "anchors": ["retry.py::backoff"], "cues": [{"event": "prompt"}]}
    remember(open_store(project.workspace), from_record(record | {"cost_tokens": 2000}), Author("agent", "", "author"))
    assert "Three tries" in project.prompt("Why are webhooks lost?")
    assert "was not seen to save any" in project.cued("report").stdout
    project.send("stop", text=ANSWER)
    assert "stood in for up to 2,000 tokens of reading in 1 answer: a net gain" in project.cued("report").stdout


def test_a_conclusion_that_answers_a_later_question_is_counted(project):
    project.write("shop/retry.py", RETRY)
    project.commit()
    investigate(project, session="first")
    assert "gives up after 3" in project.prompt(SIMILAR, session="second")
    project.send("stop", text="Three, as retry.py has it.", session="second")
    report = project.json("report")
    delivery = report["delivery"]
    assert (delivery["conclusions_delivered"], delivery["conclusions_used"]) == (1, 1)
    assert delivery["estimated_work_avoided"]["tokens"] == report["tokens"] == 1000
    assert report["conclusions"] == Counter(each["state"] for each in project.json("list", "--kind", "conclusion"))
