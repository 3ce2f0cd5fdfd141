"""What happens at each limit in docs/limits.md, and just past it."""

import os

import pytest

from cued.clients.payloads import bounded
from cued.code.checker import Checker
from cued.code.syntax import parse
from cued.features.capture.answer_format import parse_block
from cued.features.importing.statements import read_document
from cued.features.tasks.lifecycle import start_task, update_task
from cued.features.tasks.store import load_tasks
from cued.features.tasks.task import Update
from cued.notes.exchange import parse_lines
from cued.notes.note import Author, Cue
from cued.notes.store import open_store
from cued.session import journal
from cued.workspace.config import load_config_and_problems
from cued.workspace.errors import CuedError
from cued.workspace.faults import last_fault
from tests.faults.hooks import FILE, fire
from tests.support.shop import BACKOFF, CLAIM, save


def raise_first(problems):
    if problems:
        raise CuedError(str(problems[0]))


def note_file(shop, size):
    shop.write(".cued/notes/a.md", "+++\n+++\n".ljust(size, "x"))
    raise_first(open_store(shop.workspace).index.problems())


def config_file(shop, size):
    shop.write(".cued/config.toml", "#" * size)
    raise_first(load_config_and_problems(shop.workspace)[1])


def task_file(shop, size):
    shop.write(".cued/tasks/t1.a.json", '{"changes": []}'.ljust(size))
    raise_first(load_tasks(shop.workspace).problems)


def import_line(shop, size):
    list(parse_lines('{"text": "A"}'.ljust(size), problems := []))
    raise_first(problems)


def sparse(shop, name, size):
    with shop.write(name, "").open("wb") as file:
        file.truncate(size)
    return name


def command(shop, *words):
    done = shop.cued(*words, status=None)
    raise_first([done.stderr] * (done.returncode == 2))


def dotted_key(shop, dots):
    shop.write(".cued/notes/a.md", f"+++\n{'a.' * dots}a = 1\n+++\nText")
    raise_first(open_store(shop.workspace).index.problems())


REFUSED = {
    "dotted key": (2500, dotted_key),
    "note text": (2000, lambda shop, size: save(shop, "x" * size)),
    "other field": (2000, lambda shop, size: save(shop, "A", verify="x" * size)),
    "cues": (50, lambda shop, size: save(shop, "A", cues=tuple(Cue(path=f"a{n}") for n in range(size)))),
    "note file": (256_000, note_file),
    "config file": (64_000, config_file),
    "task value": (2000, lambda shop, size: start_task(shop.workspace, Author(), Update(goal="x" * size))),
    "task items": (500, lambda shop, n: start_task(shop.workspace, Author(), Update("A", risks=("r",) * (n - 1)))),
    "task file": (4_000_000, task_file),
    "import line": (1_000_000, import_line),
    "document": (1_000_000, lambda shop, size: read_document(str(shop.write("a.md", "x" * size)))),
    "anchored file": (64_000_000, lambda shop, size: Checker(shop.workspace).stamp(sparse(shop, "a.bin", size))),
    "approach": (500, lambda shop, size: command(shop, "failures", "--abandoned", "x" * size, "--why", "Slow")),
    "query": (2000, lambda shop, size: command(shop, "search", "x" * size)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_input_at_the_limit_is_taken_and_one_more_is_refused_with_the_limit(shop, name):
    limit, attempt = REFUSED[name]
    attempt(shop, limit)
    with pytest.raises(CuedError, match=rf"\b{limit:,}\b"):
        attempt(shop, limit + 1)


@pytest.mark.parametrize("line", ["a." * 30_000 + "a = 1", "a = " + "[" * 5000, "a = " + "9" * 5000], ids=len)
def test_toml_that_the_parser_cannot_take_is_skipped_and_stops_no_note(shop, line):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.write(".cued/config.toml", line)
    shop.write(".cued/notes/a.md", f"+++\n{line}\n+++\nText")
    assert note in shop.read(FILE)
    assert len(load_config_and_problems(shop.workspace)[1] + open_store(shop.workspace).index.problems()) == 2


def test_a_full_task_refuses_updates_and_keeps_what_it_has(shop):
    def risks(first):
        return tuple(str(number).ljust(2000, "x") for number in range(first, first + 400))

    task = start_task(shop.workspace, Author(), Update("Grow", risks=risks(0)))
    for first in (400, 800, 1200):
        update_task(shop.workspace, Author(), Update(risks=risks(first)))
    with pytest.raises(CuedError, match="4,000,000"):
        update_task(shop.workspace, Author(), Update(risks=risks(1600)))
    assert [(each.id, len(each.texts("risks"))) for each in load_tasks(shop.workspace).tasks] == [(task.id, 1600)]


def test_an_import_past_its_limit_is_refused_unread(shop):
    assert "500,000,000" in shop.cued("import", sparse(shop, "a.jsonl", 500_000_001), status=2).stderr


def test_an_event_past_its_limit_is_skipped_with_the_limit(shop):
    tries = (fire(shop, "codex", b" " * 32_000_001) for _ in range(8))
    assert any("32,000,000" in str(last_fault(shop.workspace)) for _ in tries)


@pytest.mark.parametrize(
    ("path", "source", "most"),
    [
        ("a.py", lambda size: b"#" * size, 2_000_000),
        ("a.js", lambda depth: b"[" * depth + b"]" * depth, 500),
        ("a.yaml", lambda depth: b"".join(b" " * level + b"a:\n" for level in range(depth)), 100),
    ],
)
def test_a_file_too_large_or_too_deep_has_no_symbols(path, source, most):
    assert parse(path, source(most))
    assert parse(path, source(most + 1)) is None


@pytest.mark.parametrize(
    "filler",
    [
        f"echo {'x' * 20_000}",
        f"cat <<EOF\n{'x' * 200_000}\nEOF\ntrue",
        "( " * 21 + "ls" + " )" * 21,
        "ls && " * 500 + "ls",
    ],
    ids=["code", "heredoc", "nesting", "programs"],
)
def test_of_a_command_past_a_limit_the_start_counts_and_nothing_has_passed(shop, filler):
    assert save(shop, CLAIM, anchors=[BACKOFF]) in shop.shell(f"cat {FILE} && {filler} && pytest")
    entry = list(journal.read_entries(journal.session_file(shop.workspace, "one")))[-1]
    assert not [each for each in entry.activity.invocations if (each.words[0], each.outcome) == ("pytest", "passed")]


def test_a_long_result_loses_its_middle_and_a_long_prompt_its_end(shop):
    assert bounded("a" * 60_000 + "b" * 10 + "c" * 60_000) == f"{'a' * 60_000}\n…\n{'c' * 60_000}"
    note = save(shop, "Zebra", cues=(Cue(path=FILE),))
    assert shop.prompt(" " * 20_000 + FILE) == ""
    assert note in shop.prompt(FILE.rjust(20_000))
    entries = journal.read_entries(journal.session_file(shop.workspace, "one"))
    assert {len(entry.text) for entry in entries if entry.kind == "prompt"} == {8000}


def test_an_answers_eleventh_note_is_kept_for_review():
    answer = parse_block("".join(f"note: Fact {number}\n" for number in range(11)))
    assert (len(answer.notes), answer.malformed) == (10, "note: Fact 10")


def test_the_journal_drops_its_oldest_sessions_but_never_the_newest(shop):
    shop.write(".git/cued/config.toml", "journal_megabytes = 1")
    for age, name in enumerate(["old", "new"]):
        os.utime(shop.write(journal.session_file(shop.workspace, name), "x" * 1_500_000), (age, age))
    shop.send("session-start", session="new")
    assert journal.session_files(shop.workspace) == [journal.session_file(shop.workspace, "new")]
