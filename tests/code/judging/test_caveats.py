"""Which changes get the loud caveat, and what its diff shows first."""

import re

import pytest

from cued.code.anchors import Anchor
from cued.code.bearing import strength_of, telling_lines
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from tests.code.judging.support import committed, judge

PYTHON = """\
import logging
from util import notify

log = logging.getLogger()
MAX_ATTEMPTS = 3
LIFETIME = 300
BANNER_WIDTH = 80


def jitter(seconds):
    return seconds * 1.1


def send(request, delay):
    session = open_session(request.host)
    print("=" * BANNER_WIDTH)
    session.headers["Accept"] = "application/json"
    cache.store(request, LIFETIME)
    notify(request)
    for attempt in range(MAX_ATTEMPTS):
        reply = session.post(request.body)
        if reply.status < 500:
            return reply
        pause = jitter(delay * 2**attempt)
        sleep(pause)
    session.close()
    metrics.count("exhausted")
    raise TimeoutError(request.host)
"""
UTIL = "def notify(event):\n    queue.put(event, block=False)\n"
RETRIES = "It gives up with a TimeoutError after three attempts."


def verdict_after(project, *edits, source=PYTHON, ref="client.py::send"):
    path = ref.partition("::")[0]
    anchor = committed(project, ref, {path: source, "util.py": UTIL})
    for old, new in edits:
        for each in (path, "util.py"):
            project.write(each, (project.root / each).read_text().replace(old, new))
    return judge(project, anchor)


HARMLESS = {
    "a renamed local": [("pause", "rest"), ("reply", "answer")],
    "a renamed parameter": [("delay", "base")],
    "a renamed callee": [("jitter", "spread")],
    "a renamed callee in another file": [("notify", "announce")],
    "annotations": [
        ("send(request, delay)", "send(request: Request, delay: float) -> Reply"),
        ("pause =", "pause: float ="),
    ],
    "logging": [("        sleep(", '        log.warning("attempt %d failed", attempt)\n        sleep(')],
    "an extracted helper": [
        ('    session.close()\n    metrics.count("exhausted")\n', "    finish(session)\n"),
        ("def send", 'def finish(session):\n    session.close()\n    metrics.count("exhausted")\n\n\ndef send'),
    ],
    "an inlined helper": [("    notify(request)\n", "    queue.put(request, block=False)\n")],
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_change_of_form_is_still_a_change_but_a_quiet_one(project, kind):
    verdict = verdict_after(project, *HARMLESS[kind])
    assert (verdict.state, strength_of(RETRIES, verdict)) == ("changed", "quiet")
    assert not any(line.words for line in verdict.lines)


@pytest.mark.parametrize(
    ("ref", "source", "edits"),
    [
        (
            "a.ts::total",
            "function total(items) {\n  const sum = add(items);\n  return sum * 2;\n}\n",
            [("sum", "all"), ("(items) {", "(items: Item[]): number {\n  console.log('adding');")],
        ),
        (
            "a.go::Total",
            "package a\n\nfunc Total(items []int) int {\n\tsum := add(items)\n\treturn sum * 2\n}\n",
            [("sum", "all"), ("[]int) int {", '[]int64) int64 {\n\tlog.Printf("adding")')],
        ),
        (
            "a.rs::total",
            "fn total(items: &[i32]) -> i32 {\n    let sum = add(items);\n    sum * 2\n}\n",
            [("let sum", "let sum: i32"), ("sum", "all"), ("-> i32 {", '-> i32 {\n    debug!("adding");')],
        ),
        (
            "A.java::total",
            "class A {\n  int total(List items) {\n    int sum = add(items);\n    return sum * 2;\n  }\n}\n",
            [("sum", "all"), ("List items) {", 'List<Item> items) {\n    LOGGER.info("adding");')],
        ),
    ],
)
def test_names_types_and_logging_are_told_in_other_languages(project, ref, source, edits):
    verdict = verdict_after(project, *edits, source=source, ref=ref)
    assert (verdict.state, strength_of("It doubles the sum.", verdict)) == ("changed", "quiet")


@pytest.mark.parametrize(
    ("claim", "edits", "state", "strength"),
    [
        (RETRIES, [("TimeoutError", "ConnectionError")], "changed", "loud"),
        ("Any status under 500 counts as an answer.", [("< 500", "<= 500")], "changed", "loud"),
        (
            "The session is closed before the failure is counted.",
            [("    session.close()\n", ""), ("    raise", "    session.close()\n    raise")],
            "changed",
            "loud",
        ),
        ("It sleeps after each attempt.", [("        sleep(", "    sleep(")], "changed", "loud"),
        (
            "A request is never skipped.",
            [("    print(", "    if offline():\n        return None\n    print(")],
            "changed",
            "loud",
        ),
        ("The base of the pause is `delay`.", HARMLESS["a renamed parameter"], "changed", "loud"),
        ("Failed attempts leave nothing in the log.", HARMLESS["logging"], "changed", "loud"),
        ("The pause has jitter.", [("= jitter(", "= max(")], "changed", "loud"),
        (
            "The pause is the delay, doubled per attempt.",
            [("delay * 2**attempt", "attempt * 2**delay")],
            "changed",
            "loud",
        ),
        ("三次之后放弃。", [("1.1", "1.2")], "suspect", "loud"),
        (RETRIES, [("application/json", "text/xml")], "changed", "loud"),
        ("It sets the Accept header.", [("    notify(", "    sign(session)\n    notify(")], "changed", "loud"),
        (RETRIES, [("pause", "rest"), ("1.1", "1.2")], "changed", "quiet"),
        (RETRIES, [("ATTEMPTS = 3", "ATTEMPTS = 5")], "suspect", "loud"),
        (RETRIES, [("ATTEMPTS = 3", "ATTEMPTS = 5"), ("pause", "rest")], "changed", "loud"),
        ("A request is remembered for five minutes.", [("= 300", "= 600")], "suspect", "loud"),
        ("Through notify, a request cannot hold up the sender.", [("block=False", "block=True")], "suspect", "loud"),
        (RETRIES, [("1.1", "1.2")], "suspect", "quiet"),
        (RETRIES, [("= 80", "= 100")], "suspect", "quiet"),
        (RETRIES, [("block=False", "block=True")], "suspect", "quiet"),
    ],
)
def test_the_caveat_is_loud_where_the_claim_is_at_risk(project, claim, edits, state, strength):
    verdict = verdict_after(project, *edits)
    assert (verdict.state, strength_of(claim, verdict)) == (state, strength)


@pytest.mark.parametrize(
    ("ref", "source", "edit"),
    [
        ("a.ts::Order", "interface Order {\n  total: Cents;\n}\n", ("Cents", "Dollars")),
        ("a.py::Order", "class Order(Model):\n    total: Cents\n", ("Cents", "Dollars")),
        ("a.py::order", "def order(total: Annotated[int, Field(le=5)]):\n    return total\n", ("le=", "lt=")),
        ("a.py::order", "def order(total):\n    return (total,)\n", ("total,", "total")),
        ("a.rs::order", "fn order(total: u8) {\n    pay(total)\n}\n", ("pay(total)", "pay(total);")),
    ],
)
def test_what_only_looks_like_form_is_loud(project, ref, source, edit):
    assert strength_of("The total is whole.", verdict_after(project, edit, source=source, ref=ref)) == "loud"


def test_a_helper_that_does_more_than_the_code_it_replaced_is_loud(project):
    edits = [
        *HARMLESS["an extracted helper"],
        ("def finish(session):\n", "def finish(session):\n    session.flush()\n"),
    ]
    assert strength_of("The session is closed unflushed.", verdict_after(project, *edits)) == "loud"


def test_a_change_whose_old_text_is_gone_is_loud(project):
    anchor = committed(project, "client.py::send", {"client.py": PYTHON})
    forgetful = Anchor(anchor.ref, (anchor.stamps[0]._replace(file="0" * 16, commit="", digest="1" * 16, text="2"),))
    assert strength_of(RETRIES, judge(project, forgetful)) == "loud"


def test_the_lines_that_bear_on_the_claim_come_first(project):
    early = "".join(f"    step_{number}(session)\n" for number in range(9))
    verdict = verdict_after(project, ("    print(", f"{early}    print("), ("TimeoutError", "GaveUp"))
    first = telling_lines(RETRIES, verdict, 6)[0]
    assert [line.sign + line.text.strip() for line in first] == [
        "-raise TimeoutError(request.host)",
        "+raise GaveUp(request.host)",
    ]


def test_a_change_that_two_anchors_share_is_shown_once(project):
    committed(project, "client.py::send", {"client.py": PYTHON, "util.py": UTIL})
    anchors = (Anchor("client.py::send"), Anchor("client.py::MAX_ATTEMPTS"))
    remember(open_store(project.workspace), Note(RETRIES, anchors=anchors), Author())
    project.replace("client.py", "ATTEMPTS = 3", "ATTEMPTS = 5")
    assert project.read("client.py").count("+MAX_ATTEMPTS = 5") == 1


def test_a_note_in_the_window_comes_again_only_when_its_caveat_turns_loud(project):
    committed(project, "client.py::send", {"client.py": PYTHON, "util.py": UTIL})
    remember(open_store(project.workspace), Note(RETRIES, anchors=(Anchor("client.py::send"),)), Author())
    assert "fresh" in project.read("client.py")
    quiet = project.edit("client.py", "pause", "rest") + project.read("client.py") + project.shell("pytest")
    assert (RETRIES in quiet, "cued confirm" in quiet) == (False, False)
    assert "CHANGED" in project.edit("client.py", "TimeoutError", "GaveUp")


def test_no_secret_reaches_the_lines(project):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    verdict = verdict_after(project, ("application/json", secret))
    assert verdict.lines
    assert secret not in repr(verdict)


def test_a_quiet_label_has_no_capitals_and_a_loud_one_follows_it(project):
    committed(project, "client.py::send", {"client.py": PYTHON, "util.py": UTIL})
    note = remember(
        open_store(project.workspace), Note(RETRIES, anchors=(Anchor("client.py::send"),)), Author()
    ).note.id
    assert project.edit("client.py", "pause", "rest", session="editor").count("cued confirm") == 0
    told = project.read("client.py")
    assert re.search(rf"\[{note} changed in form only, [^]A-Z]*\] {RETRIES}$", told)
    assert [each["caveat"] for each in project.json("check", status=1)] == ["quiet"]
    project.replace("client.py", "ATTEMPTS = 3", "ATTEMPTS = 5")
    told = project.read("client.py")
    assert f"[{note} CHANGED" in told
    assert "Since then: in MAX_ATTEMPTS: -MAX_ATTEMPTS = 3 +MAX_ATTEMPTS = 5" in told
